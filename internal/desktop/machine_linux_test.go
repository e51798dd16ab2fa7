package desktop

import (
	"maps"
	"testing"
)

func TestXSettingsAreReadAndDamageIsSurvived(t *testing.T) {
	data := []byte("\x00\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00" +
		"\x01\x00\x0d\x00Net/ThemeName\x00\x00\x00\x00\x00\x00\x00\x05\x00\x00\x00Night\x00\x00\x00" +
		"\x00\x00\x07\x00Xft/DPI\x00\x00\x00\x00\x00\x00\x40\x02\x00")
	if got := parseXSettings(data); !maps.Equal(got, map[string]string{"Net/ThemeName": "Night", "Xft/DPI": "147456"}) {
		t.Errorf("got %v", got)
	}
	for n := range data {
		if _, ok := parseXSettings(data[:n])["Xft/DPI"]; ok {
			t.Errorf("a value was read from %d bytes", n)
		}
	}
}
