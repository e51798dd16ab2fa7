package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"lookglass/app/internal/history"
	"lookglass/app/internal/notify"
	"lookglass/app/internal/workspace"
	"lookglass/internal/atomicfile"
	"lookglass/internal/exchange"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/secret"
)

// notify tells the workspace's channels. What goes wrong with one is reported, and is no error of the run.
func (s *Service) notify(ctx context.Context, w *workspace.Workspace, r outcome.Run, vault *secret.Vault) []notify.Delivery {
	if len(w.Settings.Notify) == 0 {
		return nil
	}
	if ctx.Err() != nil { // a run that was stopped is news too
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	var previous outcome.Status
	if before, _ := s.history(w).Before(ctx, r); before != nil {
		previous = before.Status
	}
	// A change is one from what the channel was last told, so that a message which was lost is made up for. At first it takes all to be well.
	toldFile := func(c workspace.Channel) string {
		return filepath.Join(w.StateDir(), "told", history.Series(r)+"-"+notify.Fingerprint(c))
	}
	channels := slices.DeleteFunc(slices.Clone(w.Settings.Notify), func(c workspace.Channel) bool {
		told, _ := os.ReadFile(toldFile(c))
		return c.When == "change" && r.Status == cmp.Or(outcome.Status(told), outcome.Passed) || len(c.Suites) > 0 && !slices.Contains(c.Suites, r.Suite)
	})
	name := filepath.Base(w.Dir)
	if len(r.Cases) == 1 {
		name = r.Cases[0].Name
	}
	inputs := flow.Inputs{Secret: vault.Get}
	inputs.Environment, _ = w.Variables(r.Environment)
	network, unset := flow.BindSettings(w.Settings.Network, inputs)
	transport, err := exchange.Transport(network)
	deliveries, message := make([]notify.Delivery, len(channels)), notify.About(r, name, previous)
	var all sync.WaitGroup
	for i, c := range channels {
		bound, problems := flow.BindSettings(c, inputs)
		switch problems = append(problems, unset...); {
		case problems.Fatal():
			deliveries[i] = notify.Delivery{To: notify.Kind(c), Error: vault.Mask(problems.Error())}
		case err != nil:
			deliveries[i] = notify.Delivery{To: notify.Kind(c), Error: err.Error()}
		default:
			all.Go(func() { deliveries[i] = notify.Send(ctx, transport, bound, message, vault.Mask) })
		}
	}
	all.Wait()
	for i, d := range deliveries {
		if d.Delivered && channels[i].When == "change" {
			_ = atomicfile.Write(toldFile(channels[i]), []byte(r.Status)) // at worst it is told again
		} else if !d.Delivered {
			s.Warn(fmt.Sprintf("the %s notification was not delivered: %s", d.To, d.Error))
		}
	}
	if data, _ := json.MarshalIndent(deliveries, "", "  "); len(deliveries) > 0 {
		_ = atomicfile.Write(filepath.Join(r.Dir, "notifications.json"), data) // they are in the result that is printed too
	}
	return deliveries
}
