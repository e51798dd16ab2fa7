package secret

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// Header reports whether the value of a header with this name is secret.
func Header(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "authorization") || Name.MatchString(name)
}

// SuspectHeaders masks the cookies and credentials that headers carry, wherever else they turn up.
func (v *Vault) SuspectHeaders(headers http.Header) {
	for name, values := range headers {
		for _, value := range values {
			switch strings.ToLower(name) {
			case "authorization", "proxy-authorization":
				credential := value[strings.Index(value, " ")+1:]
				v.Suspect(credential)
				if basic, err := base64.StdEncoding.DecodeString(credential); err == nil {
					_, password, _ := strings.Cut(string(basic), ":")
					v.Suspect(password)
				}
			case "set-cookie":
				value, _, _ = strings.Cut(value, ";")
				fallthrough
			case "cookie":
				for pair := range strings.SplitSeq(value, ";") {
					v.Suspect(strings.Trim(pair[strings.Index(pair, "=")+1:], `" `))
				}
			}
		}
	}
}
