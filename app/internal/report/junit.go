package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"lookglass/internal/outcome"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name   string `xml:"name,attr"`
	Class  string `xml:"classname,attr"`
	Time   string `xml:"time,attr"`
	Faults []junitFault
}

// junitFault is named by what it is: failure, error, flakyFailure or rerunFailure.
type junitFault struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }

// junit shows what was skipped or blocked as an error, since CI servers paint skips green.
func (r Report) junit(to io.Writer) error {
	t := r.Tally()
	var document struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite struct {
			junitCounts
			Timestamp  string          `xml:"timestamp,attr"`
			Host       string          `xml:"hostname,attr"`
			Properties []junitProperty `xml:"properties>property"`
			Cases      []junitCase     `xml:"testcase"`
		} `xml:"testsuite"`
	}
	suite := &document.Suite
	suite.junitCounts = junitCounts{joined(" ", "lookglass", r.Suite, r.Environment), t.Total, t.Failed, t.Blocked + t.Skipped, seconds(r.MS)}
	suite.Timestamp, suite.Host = r.Started.UTC().Format("2006-01-02T15:04:05"), r.Machine.Host
	suite.Properties = []junitProperty{{"run", r.ID}, {"evidence", r.Dir}, {"system", r.Machine.System}}
	for _, c := range r.Cases {
		one := junitCase{Name: c.Name, Class: c.Path, Time: seconds(c.MS)}
		if c.Row > 0 { // not translated, since servers follow a test by its name
			one.Name += fmt.Sprintf(" (row %d)", c.Row)
		}
		if c.Status != outcome.Passed {
			one.Faults = append(one.Faults, fault(map[bool]string{true: "failure", false: "error"}[c.Status == outcome.Failed], c.Try()))
		}
		for _, try := range c.Tries {
			one.Faults = append(one.Faults, fault(map[bool]string{true: "flakyFailure", false: "rerunFailure"}[c.Flaky], try))
		}
		suite.Cases = append(suite.Cases, one)
	}
	if !r.Finished {
		suite.Tests, suite.Errors = suite.Tests+1, suite.Errors+1
		suite.Cases = append(suite.Cases, junitCase{"the run ends", "lookglass", seconds(0), []junitFault{{xml.Name{Local: "error"}, r.Meaning(), string(r.State), ""}}})
	}
	document.junitCounts = suite.junitCounts
	data, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(to, "%s%s\n", xml.Header, strings.ReplaceAll(string(data), "##", "#&#35;")) // as WriteJSON does
	}
	return err
}

func fault(kind string, try outcome.Try) junitFault {
	lines := []string{try.Reason}
	if i := try.Culprit(); i >= 0 {
		for _, a := range try.Steps[i].Tried {
			lines = append(lines, fmt.Sprintf("  %-9s %s", a.Layer, a.Saw))
		}
		if shot := try.Steps[i].Screenshot; shot != "" {
			lines = append(lines, "  evidence  "+shot)
		}
	}
	return junitFault{xml.Name{Local: kind}, try.Reason, string(try.Status), strings.Join(lines, "\n")}
}
