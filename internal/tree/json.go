package tree

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
)

// Encoded is what JSON has returned. As part of another value it is copied, where a json.RawMessage would be scanned again.
type Encoded []byte

// JSON is json.Marshal, but walks the maps and lists that JSON decodes to without reflection, which is most of the cost for a CRD.
func JSON(value any) (text Encoded, err error) {
	err = UseJSON(value, func(borrowed []byte) { text = bytes.Clone(borrowed) })
	return text, err
}

// UseJSON is JSON for a caller that doesn't keep the text. It calls use only if the value can be encoded.
func UseJSON(value any, use func(text []byte)) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.text.Reset()
	e.err = nil
	if e.value(value); e.err == nil {
		use(e.text.Bytes())
	}
	return e.err
}

var encoders = sync.Pool{New: func() any {
	e := &encoder{}
	e.leaves = json.NewEncoder(&e.text)
	return e
}}

// encoder writes the punctuation, and leaves every key and leaf to encoding/json.
type encoder struct {
	text   bytes.Buffer
	leaves *json.Encoder
	// key is passed by its address, which spares an allocation for each.
	key string
	err error
}

func (e *encoder) value(value any) {
	if fields, _ := value.(map[string]any); fields != nil {
		e.fields(fields)
	} else if items, _ := value.([]any); items != nil {
		e.items(items)
	} else if text, _ := value.(Encoded); text != nil {
		e.text.Write(text)
	} else {
		e.leaf(value)
	}
}

func (e *encoder) fields(fields map[string]any) {
	keys := make([]string, 0, 16) // Most maps fit, and then this stays on the stack.
	for key := range fields {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	e.text.WriteByte('{')
	for i, key := range keys {
		if i > 0 {
			e.text.WriteByte(',')
		}
		e.key = key
		e.leaf(&e.key)
		e.text.WriteByte(':')
		e.value(fields[key])
	}
	e.text.WriteByte('}')
}

func (e *encoder) items(items []any) {
	e.text.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			e.text.WriteByte(',')
		}
		e.value(item)
	}
	e.text.WriteByte(']')
}

func (e *encoder) leaf(value any) {
	if err := e.leaves.Encode(value); err != nil {
		e.err = err
		return
	}
	e.text.Truncate(e.text.Len() - len("\n"))
}
