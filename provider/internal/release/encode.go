package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// stateFormat changes only if an earlier version could misread today's state.
const stateFormat = 1

// EncodeState returns "FORMAT:" and the base64 of a state's gzipped JSON. The text is as secret as the state.
func EncodeState(state *State) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// A State always encodes, and a buffer takes any write.
	_ = json.NewEncoder(writer).Encode(state)
	_ = writer.Close()
	return strconv.Itoa(stateFormat) + ":" + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// DecodeState reads what EncodeState wrote, in this version or an earlier one.
func DecodeState(text string) (*State, error) {
	format, packed, _ := strings.Cut(text, ":")
	if number, _ := strconv.Atoi(format); number > stateFormat {
		return nil, fmt.Errorf("a newer helmchain wrote this resource's state, in format %d: upgrade the plugin", number)
	}
	state := &State{}
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err == nil {
		err = json.NewDecoder(reader).Decode(state)
	}
	if err != nil {
		return nil, fmt.Errorf("the resource's `applied` output is damaged (%w): remove it with `pulumi state delete`, "+
			"which leaves the release alone, and run `pulumi up` with takeOwnership to take it up again", err)
	}
	migrate(state)
	return state, nil
}
