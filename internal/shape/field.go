package shape

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Field is a struct field that a file can set, as its tags describe it:
//
//	key:"NAME[,required][,short]"   short: a bare value in place of the struct sets this field
//	doc:"…"  enum:"a|b"  min:"1"  max:"9"  unit:"%"
//	only:"browser"                  the one place where the key means something
//
// The fields of an embedded struct count as the outer one's.
type Field struct {
	Name, Doc, Unit string
	Only            string
	Required, Short bool
	Enum            []string
	Min, Max        int
	Type            reflect.Type

	index []int
}

// In returns the field's value in its struct.
func (f Field) In(v reflect.Value) reflect.Value { return v.FieldByIndex(f.index) }

var fieldCache sync.Map

// Fields lists the fields of a struct type.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for _, sf := range reflect.VisibleFields(t) {
		tag, ok := sf.Tag.Lookup("key")
		if !ok {
			continue
		}
		options := strings.Split(tag, ",")
		f := Field{
			Name: options[0], Doc: sf.Tag.Get("doc"), Unit: sf.Tag.Get("unit"), Only: sf.Tag.Get("only"), Type: sf.Type, index: sf.Index,
			Required: slices.Contains(options[1:], "required"), Short: slices.Contains(options[1:], "short"),
			Min: intTag(sf, "min", 0), Max: intTag(sf, "max", math.MaxInt32),
		}
		if enum := sf.Tag.Get("enum"); enum != "" {
			f.Enum = strings.Split(enum, "|")
		}
		fields = append(fields, f)
	}
	fieldCache.Store(t, fields)
	return fields
}

func intTag(sf reflect.StructField, name string, absent int) int {
	if number, err := strconv.Atoi(sf.Tag.Get(name)); err == nil {
		return number
	}
	return absent
}

// Names lists the keys of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
