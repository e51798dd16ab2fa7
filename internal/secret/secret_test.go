package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestSecretIsMaskedHoweverItIsEscaped(t *testing.T) {
	const value = `p@ss (w/o) "é😀"+<\`
	v := NewVault(nil)
	v.Add(value)
	for _, form := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)), regexp.QuoteMeta(value),
		`p%40ss%20(w%2fo)%20%22%c3%a9%f0%9f%98%80%22%2b%3c%5c`,
		`p@ss (w\/o) \"\u00e9\ud83d\ude00\"+\u003C\\`,
		url.QueryEscape(`p@ss (w/o) \"é😀\"+<\\`),
		`p&#64;ss (w&#x2F;o) &quot;&eacute;😀&quot;+&lt;\`,
	} {
		if got := v.Mask("a=" + form + " z%20"); got != "a="+Mask+" z%20" {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		encoded := url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(user + value)))
		if got := v.Mask(encoded); !strings.Contains(got, Mask) || len(got) > len(Mask)+14 {
			t.Errorf("%s became %s", encoded, got)
		}
	}
}

func TestOverlappingSecretsLeaveNoEnds(t *testing.T) {
	v := NewVault(nil)
	v.Add("abcdef")
	v.Add("defghi")
	v.Suspect("en")
	if got := v.Mask("open abcdefghi"); got != "open "+Mask {
		t.Errorf("got %s", got)
	}
}
