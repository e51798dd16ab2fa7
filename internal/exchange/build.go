package exchange

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path/filepath"
	"strings"

	"lookglass/internal/flow"
	"lookglass/internal/secret"
	"lookglass/internal/textfile"
	"lookglass/internal/version"
)

// maxUpload bounds a file that is sent, which is held in memory.
const maxUpload = 256 << 20

func build(ctx context.Context, r *flow.Request) (*http.Request, error) {
	address := *r.URL.Value
	address.RawQuery = strings.Trim(address.RawQuery+"&"+encode(r.Query), "&")
	body, contentType, err := content(r)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, r.Verb(), address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, h := range r.Headers {
		request.Header.Add(h.Name, h.Value.Value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if r.Multipart != nil { // only this type names the boundary
		request.Header.Del("Content-Type")
	}
	for name, value := range map[string]string{"Content-Type": contentType, "User-Agent": "Lookglass/" + version.Number, "Accept": "*/*", "Accept-Encoding": "gzip"} {
		if request.Header[name] == nil && value != "" {
			request.Header.Set(name, value)
		}
	}
	return request, nil
}

// dropCredentials keeps a case's keys from a service that it was only redirected to.
func dropCredentials(h http.Header) {
	maps.DeleteFunc(h, func(name string, _ []string) bool { return secret.Header(name) })
}

// encode keeps the order, which url.Values would not.
func encode(pairs flow.Pairs) string {
	var parts []string
	for _, p := range pairs {
		parts = append(parts, url.QueryEscape(p.Name)+"="+url.QueryEscape(p.Value.Value))
	}
	return strings.Join(parts, "&")
}

func content(r *flow.Request) (body []byte, contentType string, err error) {
	switch {
	case r.JSON != nil:
		return []byte(r.JSON.String()), "application/json", nil
	case r.Form != nil:
		return []byte(encode(r.Form)), "application/x-www-form-urlencoded", nil
	case r.Multipart != nil:
		return parts(r.Multipart)
	case r.Body != nil && r.Body.Raw != nil:
		return []byte(r.Body.Raw.Value), "text/plain; charset=utf-8", nil
	case r.Body != nil:
		return attachment(r.Body.Attachment)
	}
	return nil, "", nil
}

func attachment(a *flow.Attachment) (data []byte, contentType string, err error) {
	if data, err = textfile.ReadBytes(a.File.Value, maxUpload); err != nil {
		return nil, "", fmt.Errorf("%s cannot be sent: %w", flow.Shorten(a.File.Value), err)
	}
	if a.Type != nil {
		return data, strings.Join(strings.Fields(a.Type.Value), " "), nil
	}
	return data, cmp.Or(mime.TypeByExtension(filepath.Ext(a.File.Value)), "application/octet-stream"), nil
}

func parts(list flow.Parts) (body []byte, contentType string, err error) {
	var out bytes.Buffer // which takes every write
	w := multipart.NewWriter(&out)
	for _, p := range list {
		if p.Raw != nil {
			_ = w.WriteField(p.Name, p.Raw.Value)
			continue
		}
		data, kind, err := attachment(p.Attachment)
		if err != nil {
			return nil, "", err
		}
		name := filepath.Base(p.Attachment.File.Value)
		if p.Attachment.Name != nil {
			name = p.Attachment.Name.Value
		}
		part, _ := w.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition(p.Name, name)}, "Content-Type": {kind}})
		_, _ = part.Write(data)
	}
	_ = w.Close()
	return out.Bytes(), w.FormDataContentType(), nil
}
