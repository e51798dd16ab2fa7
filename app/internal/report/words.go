package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"

	"lookglass/assets"
	"lookglass/internal/outcome"
)

var languages = []language.Tag{language.English, language.SimplifiedChinese, language.Japanese, language.Spanish, language.German}

// Words is a report's wording in one language.
type Words struct {
	Tag   string
	texts map[string]string
}

// WordsFor takes a locale such as de, zh-CN or ja_JP.UTF-8; "" for English.
func WordsFor(locale string) (Words, error) {
	name, _, _ := strings.Cut(locale, ".")
	_, i, confidence := language.NewMatcher(languages).Match(language.Make(name))
	if locale != "" && confidence < language.High {
		return Words{}, fmt.Errorf("there are no reports in %q; choose from en, zh-CN, ja, es, de", locale)
	}
	w := Words{Tag: languages[i].String()}
	data, err := assets.Locales.ReadFile("locales/" + w.Tag + ".json")
	if err == nil {
		err = json.Unmarshal(data, &w.texts)
	}
	return w, err
}

// T returns the wording of a key, with values for {1} and so on. A key that has none, such as a status of a later version, stands for itself.
func (w Words) T(key any, values ...any) string {
	text, ok := w.texts[fmt.Sprint(key)]
	if !ok {
		return fmt.Sprint(key)
	}
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, fmt.Sprint("{", i+1, "}"), fmt.Sprint(value))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Sum is as in "3 of 5 passed".
func (w Words) Sum(t outcome.Tally) string {
	return w.T(map[bool]string{false: "tally", true: "tally_flaky"}[t.Flaky > 0], t.Passed, t.Total, t.Flaky)
}

// Span writes milliseconds as a person would.
func (w Words) Span(ms int64) string {
	switch seconds := (ms + 500) / 1000; {
	case ms < 1000:
		return fmt.Sprint(ms, " ms")
	case seconds < 60:
		return w.decimal(fmt.Sprintf("%.1f s", float64(ms)/1000))
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}

// Percent writes a share. It rounds down, so that only all is 100%.
func (w Words) Percent(share float64) string {
	return w.decimal(strings.TrimSuffix(fmt.Sprintf("%.1f", float64(int(share*1000+1e-9))/10), ".0") + "%")
}

func (w Words) decimal(number string) string {
	if w.Tag == "de" || w.Tag == "es" {
		return strings.Replace(number, ".", ",", 1)
	}
	return number
}

// Moment writes a time with its zone, since a reader may be in another.
func (Words) Moment(t time.Time) string { return t.Format("2006-01-02 15:04 UTC-07:00") }
