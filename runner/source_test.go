package runner

import (
	"strings"
	"testing"
)

func TestACaseIsKeptWithoutItsCredentials(t *testing.T) {
	const kept = `headers: {Authorization: "Bearer {{secret.A}}"}, url: "/?token={{t}}&a=b", secret: true, token: {json: $.token}, label: Password, press: enter`
	const text = `password: hid, "api_key":"hid, \"hid\"", Authorization: Basic hid, url: https://ada:hid@a/?client_secret=hid&b=c`
	if got := withoutCredentials(text + "\n" + kept); strings.Contains(got, "hid") || !strings.HasSuffix(got, "&b=c\n"+kept) {
		t.Error(got)
	}
}
