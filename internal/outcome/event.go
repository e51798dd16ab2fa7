package outcome

// Event is one of the types below. Secrets in it are masked.
type Event interface{ event() }

// The events of a run.
type (
	// Notice is something for the person watching, such as the stop key.
	Notice struct{ Text string }
	// CaseStarted has the case without a verdict or steps.
	CaseStarted struct{ Case }
	// StepStarted has the step without a verdict.
	StepStarted struct{ Step }
	// StepEnded comes after those of any steps inside it.
	StepEnded struct{ Step }
	// CaseEnded has the evidence folder too.
	CaseEnded struct {
		Case
		Dir string
	}
)

func (Notice) event()      {}
func (CaseStarted) event() {}
func (StepStarted) event() {}
func (StepEnded) event()   {}
func (CaseEnded) event()   {}
