package service

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"lookglass/internal/flow"
	"lookglass/internal/plan"
)

// liveKey matches the keys of payment services that move real money: Stripe's, Razorpay's, Braintree's and Mollie's.
var liveKey = regexp.MustCompile(`\b(?:[spr]k_live_|rzp_live_)\w{4,}|access_token\$production\$[\w$]+|\blive_[[:alnum:]]{30,}`)

// watch notes and masks the live keys in all that a case draws on.
func (l *loaded) watch(job plan.Job, secrets flow.Vars) {
	look := func(what, text string) {
		for _, key := range liveKey.FindAllString(text, -1) {
			l.vault.Add(key)
			l.guarded = cmp.Or(l.guarded, what+" holds a live payment key")
		}
	}
	for _, vars := range append([]flow.Vars{job.Inputs.Environment, job.Inputs.Flags, secrets}, job.Rows...) {
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			look("{{"+name+"}}", vars[name])
		}
	}
	for _, c := range slices.AppendSeq([]*flow.Case{job.Case}, maps.Values(job.Used)) {
		if c != nil {
			look(c.File, c.Source)
		}
	}
}
