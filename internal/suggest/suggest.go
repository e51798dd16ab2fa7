// Package suggest words the "did you mean" part of an error.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that word most likely is a slip for, or "".
func Nearest(word string, choices []string) string {
	length := utf8.RuneCountInString(word)
	if length > 200 {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(1, (length+1)/3)+1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		if distance == 2 && letters(word) == letters(lower) {
			distance = 1 // two letters swapped
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}

// Hint proposes the nearest choice, or else lists the choices if they are few.
func Hint(word string, choices []string) string {
	if nearest := Nearest(word, choices); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(choices) == 0 || len(choices) > 32 {
		return ""
	}
	return "choose from " + strings.Join(choices, ", ")
}

func letters(s string) string {
	runes := []rune(s)
	slices.Sort(runes)
	return string(runes)
}
