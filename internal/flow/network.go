package flow

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"lookglass/internal/shape"
)

// Network is the settings by which requests and the browser reach services.
type Network struct {
	Proxy      *Proxy   `key:"proxy"`
	NoProxy    []string `key:"no_proxy"`
	Insecure   bool     `key:"insecure"`
	CAFile     *Path    `key:"ca_file"`
	ClientCert *Path    `key:"client_cert"`
	ClientKey  *Path    `key:"client_key"`
	MaxSize    Size     `key:"max_size"`
}

// Validate implements shape.Validator.
func (n *Network) Validate(d *shape.Decoder, node *shape.Node, _ string) {
	if n.ClientKey != nil && n.ClientCert == nil {
		d.Report(node.Get("client_key").Line, "client_key goes with a client_cert", "add one")
	}
}

// Proxy is the address of a proxy, perhaps with a name and a password.
type Proxy struct{ Address }

func (p *Proxy) set(text string, _ *Scope) (err error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	if p.Value, err = url.Parse(text); err != nil || p.Value.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5"}, p.Value.Scheme) {
		return errors.New("the proxy is not an address; write it as http://host:8080 or socks5://host:1080")
	}
	return nil
}

// Bypasses reports whether a host is one of no_proxy, or lies in one of its domains.
func (n Network) Bypasses(host string) bool {
	return slices.ContainsFunc(n.NoProxy, func(domain string) bool {
		return strings.HasSuffix("."+strings.ToLower(host), "."+strings.ToLower(strings.TrimLeft(domain, "*.")))
	})
}
