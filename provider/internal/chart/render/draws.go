package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	_ "unsafe" // For go:linkname.

	_ "github.com/Masterminds/sprig/v3" // Owns templateFunctions.
)

// Both of Helm's engines copy their functions from this table for each render. Helm 3's takes none of ours, and editing
// the templates would miss the texts that they hand to tpl. Only a worker changes it.
//
//go:linkname templateFunctions github.com/Masterminds/sprig/v3.genericMap
var templateFunctions map[string]any

// randomFunctions give a text that depends on nothing but chance. Certificates and salted hashes are not among them,
// since those must follow their arguments and the clock.
var randomFunctions = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "uuidv4", "shuffle", "genPrivateKey"}

// varyingFunctions are the others that use chance or the clock. Those that format a date take the present for anything that is none.
var varyingFunctions = []string{
	"now", "ago", "date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone", "durationRound",
	"bcrypt", "htpasswd", "encryptAES",
	"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// drawing notes the results of a render's random functions in the order of their calls, and gives those that are fixed in their place.
type drawing struct {
	fixed map[int]string
	draws []string
	// varies says that one of varyingFunctions was called.
	varies bool
}

// intercept lasts until its result is called.
func (d *drawing) intercept() (restore func()) {
	originals := maps.Clone(templateFunctions)
	for _, name := range randomFunctions {
		function := reflect.ValueOf(originals[name])
		templateFunctions[name] = reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value { return d.draw(function, args) }).Interface()
	}
	for _, name := range varyingFunctions {
		function := reflect.ValueOf(originals[name])
		templateFunctions[name] = reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
			d.varies = true
			return function.Call(args)
		}).Interface()
	}
	// Helm leaves the order of these to chance, and a loop over them would give one user another's password.
	templateFunctions["keys"] = sortedKeys
	templateFunctions["values"] = valuesByKey
	return func() { templateFunctions = originals }
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

func (d *drawing) draw(function reflect.Value, args []reflect.Value) []reflect.Value {
	results := d.fixedResults(function.Type())
	if results == nil {
		results = function.Call(args)
	}
	d.draws = append(d.draws, fmt.Sprint(results[0]))
	return results
}

// fixedResults is nil if the next draw is left to chance.
func (d *drawing) fixedResults(function reflect.Type) []reflect.Value {
	text, fixed := d.fixed[len(d.draws)]
	if !fixed {
		return nil
	}
	results := []reflect.Value{reflect.ValueOf(text)}
	if function.Out(0).Kind() == reflect.Int {
		number, err := strconv.Atoi(text)
		if err != nil {
			return nil
		}
		results[0] = reflect.ValueOf(number)
	}
	if function.NumOut() > 1 {
		results = append(results, reflect.Zero(function.Out(1)))
	}
	return results
}
