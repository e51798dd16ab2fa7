package flow

import (
	"reflect"

	"lookglass/internal/shape"
)

// verifier has rules that can be applied only once its variables are known.
type verifier interface {
	verify() error
}

// Bind returns a copy of the step with its variables filled in and its values parsed. The steps
// nested in it are left as they are, since each is bound when its turn comes.
func (s *Scope) Bind(step Step) (Step, shape.Problems) {
	b := binder{scope: s, at: step.Pos, partial: step.unsound}
	b.bind(reflect.ValueOf(&step.Action).Elem())
	b.bind(reflect.ValueOf(&step.FailOn).Elem())
	return step, b.problems
}

// BindWhen is Bind for a handler's condition.
func (s *Scope) BindWhen(h Handler) (*Checks, shape.Problems) {
	b := binder{scope: s, at: h.Pos, partial: h.Pos.Line == 0}
	b.bind(reflect.ValueOf(&h.When).Elem())
	return &h.When, b.problems
}

// BindSettings is Bind for a part of the settings, which may name secrets.
func BindSettings[T any](settings T, in Inputs) (T, shape.Problems) {
	b := binder{scope: NewScope(&Case{}, in, nil)}
	b.bind(reflect.ValueOf(&settings).Elem())
	return settings, b.problems
}

type binder struct {
	scope    *Scope
	at       shape.Pos
	partial  bool // parts are missing, so rules that span them would mislead
	problems shape.Problems
}

var stepsType = reflect.TypeFor[[]Step]()

// bind replaces whatever v shares with the original by a bound copy.
func (b *binder) bind(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(b.copyOf(v.Elem()))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(b.copyOf(v.Elem()).Addr())
		}
	case reflect.Slice:
		if !v.IsNil() && v.Type() != stepsType {
			items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			for i := range v.Len() {
				items.Index(i).Set(b.copyOf(v.Index(i)))
			}
			v.Set(items)
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		items := reflect.MakeMap(v.Type())
		for key, item := range v.Seq2() {
			items.SetMapIndex(key, b.copyOf(item))
		}
		v.Set(items)
	case reflect.Struct:
		b.structure(v)
	}
}

func (b *binder) copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	b.bind(c)
	return c
}

func (b *binder) structure(v reflect.Value) {
	if t, ok := v.Addr().Interface().(templated); ok {
		b.template(t)
		return
	}
	before := len(b.problems)
	for i := range v.NumField() {
		if field := v.Field(i); field.CanSet() {
			b.bind(field)
		}
	}
	if ver, ok := v.Addr().Interface().(verifier); ok && !b.partial && len(b.problems) == before {
		b.report(b.at, ver.verify())
	}
}

func (b *binder) template(t templated) {
	source := t.source()
	if source.Pos.Line == 0 {
		return // absent or unsound, and reported as such
	}
	text, known, errs := b.scope.expand(source, t.escape)
	if known {
		err := t.set(text, b.scope)
		errs, source.bound = append(errs, err), err == nil
	}
	b.report(source.Pos, errs...)
}

func (b *binder) report(at shape.Pos, errs ...error) {
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			b.report(at, joined.Unwrap()...)
		} else if err != nil {
			b.problems = append(b.problems, shape.Problem{Pos: at, Message: err.Error()})
		}
	}
}
