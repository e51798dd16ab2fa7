//go:build linux

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"

	"lookglass/internal/outcome"
)

func TestRequestsSendWhatTheCaseSays(t *testing.T) {
	onBoth(t, func(d *desk) {
		s := serve(d, "")
		s.HandleFunc("/echo/", func(w http.ResponseWriter, r *http.Request) {
			kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
			var body []byte
			if file, header, err := r.FormFile("doc"); kind == "multipart/form-data" && err == nil {
				body, _ = io.ReadAll(file)
				body = fmt.Append(body, " ", header.Filename, " ", r.MultipartForm.Value)
			} else if body, _ = io.ReadAll(r.Body); len(r.PostForm) > 0 {
				body = []byte(r.PostForm.Encode())
			}
			s.tell("%s", strings.Join(strings.Fields(fmt.Sprint(r.Method, " ", r.RequestURI, " ", r.Header["X-Tag"], r.Cookies(), " ", kind, " ", string(body))), " "))
			w.Header().Set("Location", "/echo/a/b?c=d")
		})
		s.HandleFunc("/in", func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "u", Value: "ada"})
			http.Redirect(w, r, "/echo/home", http.StatusFound)
		})
		s.write("doc.txt", "文")
		s.begin(`
  - request: {url: "{{base_url}}/echo/{{odd}}?a=1", query: {b: ["{{odd}}", 007]}, headers: {X-Tag: [a, b]}}
  - extract: {next: {header: location}}
  - request: {method: delete, url: "{{base_url}}{{next}}"}
  - request: {url: "{{base_url}}/echo/", json: {text: "{{odd}}", n: [12.00, 9007199254740993, 007, true, null]}}
  - request: {method: PUT, url: "{{base_url}}/echo/", form: {a: "{{odd}}"}}
  - request: {url: "{{base_url}}/echo/", multipart: {a: "{{odd}}", doc: {file: doc.txt}}}
  - request: {url: "{{base_url}}/echo/", headers: {Content-Type: text/xml}, body: "<a>{{odd}}</a>"}
  - request: {url: "{{base_url}}/echo/", body: {file: doc.txt, type: text/csv}}
  - request: {url: "{{base_url}}/in", redirects: 0}
  - expect: {status: 302, header: {Location: /echo/home, X-None: {exists: false}}, cookie: {u: ada}}
  - request: "{{base_url}}/in"
  - expect: {status: 200, cookie: {u: ada}, duration: {lt: 1m}}
vars: {odd: 'a/b&"c"'}`).result(outcome.Passed)
		s.wantTold(`GET /echo/a%2Fb%26%22c%22?a=1&b=a%2Fb%26%22c%22&b=007 [a b] []`, "DELETE /echo/a/b?c=d [] []",
			`POST /echo/ [] [] application/json {"text":"a/b&\"c\"","n":[12.00,9007199254740993,"007",true,null]}`,
			`PUT /echo/ [] [] application/x-www-form-urlencoded a=a%2Fb%26%22c%22`, `POST /echo/ [] [] multipart/form-data 文 doc.txt map[a:[a/b&"c"]]`,
			`POST /echo/ [] [] text/xml <a>a/b&amp;&quot;c&quot;</a>`, "POST /echo/ [] [] text/csv 文", "GET /echo/home [] [u=ada]")
	})
}

func TestResponseChecksShowExpectedAndActual(t *testing.T) {
	s := headless(t, "Home")
	s.HandleFunc("/order", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"id": 9007199254740993, "total": 12.0, "zip": "007", "paid": true, "note": null, "tags": ["a", "b"], "none": [],
"items": [{"id": 9007199254740992, "sku": "A1", "n": 2}, {"id": 9007199254740993, "sku": "B2", "n": 3}]}`)
	})
	s.HandleFunc("/gbk", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=gbk")
		w.Header().Set("Content-Encoding", "br")
		packed := brotli.NewWriter(w)
		_, _ = io.WriteString(packed, "\xd6\xd0\xce\xc4\n")
		_ = packed.Close()
	})
	no := func(check string, says ...string) verdict { return ends(outcome.Failed, "expect: "+check, says...) }
	s.each("\n  - request: '{{base_url}}/order'",
		ends(outcome.Passed, `expect:
      json:
        $.id: 9007199254740993
        $.total: 12.00
        $.zip: 007
        $.paid: true
        $.note: null
        $.tags: [a, b]
        $.none: {not_empty: false}
        $.absent: {exists: false}
        $.items: {contains: {sku: B2}}
        $.items[0]: {eq: {id: 9007199254740992, sku: A1, n: 2}}
        $.items[*].n: {gt: 1, lt: 4}
        $..sku: [A1, B2]
        $.items[?@.id == 9007199254740993].sku: B2
  - extract: {id: {json: $.id}, start: {read: body, matches: '"(\w+)"'}}
  - expect: {json: {$.id: "{{id}}", "$.items[?@.id == {{id}}].n": 3, "$['{{start}}']": {gt: 9007199254740992}}}
  - request: "{{base_url}}/gbk"
  - expect: {body: 中文, header: {Content-Encoding: br}}`, `id = "9007199254740993"`),
		no("{json: {$.id: 9007199254740992}}", "expected $.id to be 9007199254740992, but it is 9007199254740993"),
		no(`{json: {$.total: "12.0"}}`, `to be "12.0", but it is 12.0`),
		no("{json: {$.zip: 7}}", `but it is "007"`),
		no("{json: {$.absent: {neq: a}}}", "it selects nothing"),
		no("{json: {'$.items[*].n': {lt: 3}}}", "it is [2,3]"),
		no("{json: {'$.items[*].sku': {neq: B2}}}", `it is ["A1","B2"]`),
		no("{json: {'$.items[?@.n == 2].sku': {contains: A}}}", `it is "A1"`),
		no("{not: {json: {$.tags: {lt: 3}}}}", "only plain decimal numbers"),
		no("{status: 201}", `to be "201", but it is "200"`, "with the body"),
		no("{header: {X-Id: {neq: a}}}", "there is none"),
		no("{duration: {gt: 1m}}", "but it took"),
		ends(outcome.Failed, "extract: {a: {json: $.absent}}", "selects nothing"),
		ends(outcome.Failed, "request: '{{base_url}}/'\n  - expect: {not: {json: {$.a: 1}}}", "not JSON"),
	)
}

func TestRequestsThatGoWrong(t *testing.T) {
	s := headless(t, "")
	var tries atomic.Int32
	s.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) {
		if s.tell("busy"); tries.Add(1)%4 != 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	s.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { s.tell("drop"); panic(http.ErrAbortHandler) })
	s.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.HandleFunc("/big", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 2048)) })
	s.HandleFunc("/key", func(_ http.ResponseWriter, r *http.Request) { s.tell("key %q", r.Header.Get("X-Api-Key")) })
	s.Handle("/away", http.RedirectHandler(s.otherSite()+"/key", http.StatusFound))
	s.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	brief := httptest.NewServer(nil)
	brief.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { _ = brief.Listener.Close() })
	defer brief.Close()
	s.each("",
		ends(outcome.Passed, "request: '{{base_url}}/busy'\n  - expect: {status: 503}"),
		ends(outcome.Passed, "request: {url: '{{base_url}}/busy', retries: 5}\n  - expect: {status: 200}", "tried 3 times"),
		ends(outcome.Failed, "request: '{{base_url}}/'\n  - request: '{{base_url}}/drop'", "no whole response"),
		fails("request: '{{base_url}}/slow'", "no whole response within 600ms"),
		ends(outcome.Skipped, "request: {url: '{{base_url}}/big', max_size: 1KB}", "larger than 1KB"),
		ends(outcome.Failed, "request: '{{base_url}}/loop'", "more than 10 times"),
		ends(outcome.Passed, "request: {url: '{{base_url}}/away', headers: {X-Api-Key: k}}\n  - expect: {status: 200}"),
		ends(outcome.Skipped, "request: "+silent(t, true), "cannot be reached"),
		ends(outcome.Failed, "request: "+brief.URL+"\n  - request: "+brief.URL, "cannot be reached"),
	)
	s.wantTold("busy", "busy", "busy", "busy", "drop", `key ""`)
}

func TestTLSSettings(t *testing.T) {
	s := headless(t, "")
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "<html>certificates: %d", len(r.TLS.PeerCertificates))
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	request, page := "request: "+server.URL+"\n  - expect: {status: 200}", "goto: "+server.URL+checked
	s.each("", ends(outcome.Skipped, request, "is not trusted", "ca_file"), ends(outcome.Skipped, page, "not trusted"),
		ends(outcome.Passed, "request: {url: '"+server.URL+"', insecure: true}\n  - expect: {status: 200}"))
	s.write("lookglass.yaml", "network: {insecure: true}")
	s.each("", ends(outcome.Passed, request), ends(outcome.Passed, page), ends(outcome.Passed, request))

	server.TLS.ClientAuth = tls.RequireAnyClientCert
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.write("lookglass.yaml", "network: {ca_file: cert.pem, client_cert: cert.pem, client_key: key.pem}")
	s.begin("\n  - request: " + server.URL + "\n  - expect: {body: {contains: 'certificates: 1'}}").result(outcome.Passed)
}
