package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/flow"
)

// finish runs a user's script, calls it if it turns out to be a function, and makes the result a text.
const finish = `async function (args) {
  const each = Array.isArray(args) ? args : [args];
  let result = await this.call(globalThis, args);
  if (typeof result === 'function') result = await result(...each);
  return typeof result === 'string' || typeof result === 'bigint' ? String(result) : JSON.stringify(result);
}`

// Eval implements dom.Session. The script runs in the page's own world, and its arguments go as values.
func (s *session) Eval(ctx context.Context, e *flow.Eval) (*string, error) {
	t, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	// Making a function runs none of it, so a script that is no expression can be tried as statements.
	var function remoteObject
	for _, body := range []string{"return (" + strings.TrimRight(e.Script, "; \t\r\n") + "\n)", e.Script} {
		function, err = run(t.with(ctx), proto.RuntimeEvaluate{Expression: "(async function (args) {" + body + "\n})"})
		if _, unfit := errors.AsType[*thrown](err); !unfit {
			break
		}
	}
	if mistake, ok := errors.AsType[*thrown](err); ok {
		return nil, errors.New("the script has a mistake: " + mistake.Error())
	} else if err != nil {
		return nil, err
	}
	defer t.post(proto.RuntimeReleaseObject{ObjectID: function.ObjectID})
	result, err := run(t.with(ctx), functionCall{Object: function.ObjectID, Function: finish, Arguments: []argument{{values(e.Args)}}, ReturnByValue: true, AwaitPromise: true})
	if exception, ok := errors.AsType[*thrown](err); ok {
		return nil, &dom.Fault{Cause: dom.Wrong, Text: "the script threw " + s.log.Vault.Quote(exception.Error())}
	} else if err != nil || result.Value == nil {
		return nil, sent(err)
	}
	return new(printed{Value: result.Value}.String()), nil
}

func values(args *flow.Args) any {
	list, named := []string{}, map[string]string{}
	if args == nil {
		return list
	}
	for _, text := range args.List {
		list = append(list, text.Value)
	}
	for name, text := range args.Named {
		named[name] = text.Value
	}
	if args.Named != nil {
		return named
	}
	return list
}
