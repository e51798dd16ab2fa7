package desktop

import (
	"testing"

	"lookglass/internal/keys"
)

func TestDeadKeysJoinTheNextOne(t *testing.T) {
	acute, text := Input{dead: spacing['´']}, func(s string) Input { return Input{Text: s} }
	var a accents
	typed := ""
	for _, in := range []Input{acute, text("e"), acute, text(" "), acute, text("q"), acute, {Key: keys.Backspace}, text("a"), acute, acute} {
		if a.apply(&in) {
			typed += in.Text + string(in.Key)
		}
	}
	if typed != "é´´qa´" {
		t.Errorf("got %s", typed)
	}
}
