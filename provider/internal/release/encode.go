package release

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// stateFormat changes only if an earlier version could misread today's state.
const stateFormat = 2

// EncodeState returns "FORMAT:" and the base64 of a state's compressed JSON. The text is as secret as the state.
func EncodeState(state *State) string {
	var packed bytes.Buffer
	// The level is valid, a State always encodes, and a buffer takes any write.
	writer, _ := zlib.NewWriterLevelDict(&packed, zlib.BestCompression, []byte(dictionary))
	_ = json.NewEncoder(writer).Encode(state)
	_ = writer.Close()
	return strconv.Itoa(stateFormat) + ":" + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// DecodeState reads what EncodeState wrote, in this version or an earlier one.
func DecodeState(text string) (*State, error) {
	prefix, packed, _ := strings.Cut(text, ":")
	format, _ := strconv.Atoi(prefix)
	if format > stateFormat {
		return nil, fmt.Errorf("a newer helmchain wrote this resource's state, in format %d: upgrade the plugin", format)
	}
	state := &State{}
	reader, err := decompress(format, base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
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

func decompress(format int, packed io.Reader) (io.Reader, error) {
	if format == 1 {
		return gzip.NewReader(packed)
	}
	return zlib.NewReaderDict(packed, []byte(dictionary))
}
