package script

import "testing"

func FuzzTextReadsBackAsItWas(f *testing.F) {
	for _, text := range []string{"Save as", "007", "a, b", "#id", `C:\temp`, "it's \"so\"", "{{name}}", "{{{", "a: b", "a #b", "- a", "两 😀", "a\nb\t", " a ", "*a", "a?", "\u0085", "a:"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != string([]rune(text)) {
			t.Skip("keys and pages give only valid text")
		}
		if target, err := Target(Of("test_id", Text(text))); err != nil || target.TestID.Value != text {
			t.Errorf("%q was written as %s: %v", text, Text(text), err)
		}
	})
}
