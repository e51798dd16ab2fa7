package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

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
	var previous outcome.Status
	before, unknown := s.history(w).Before(ctx, r)
	if before != nil {
		previous = before.Status
	}
	// A first run is news unless it has passed.
	changed := unknown != nil || r.Status != cmp.Or(previous, outcome.Passed)
	channels := slices.DeleteFunc(slices.Clone(w.Settings.Notify), func(c workspace.Channel) bool {
		return c.When == "change" && !changed || len(c.Suites) > 0 && !slices.Contains(c.Suites, r.Suite)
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
	for _, d := range deliveries {
		if !d.Delivered {
			s.Warn(fmt.Sprintf("the %s notification was not delivered: %s", d.To, d.Error))
		}
	}
	if data, _ := json.MarshalIndent(deliveries, "", "  "); len(deliveries) > 0 {
		_ = atomicfile.Write(filepath.Join(r.Dir, "notifications.json"), data) // they are in the result that is printed too
	}
	return deliveries
}
