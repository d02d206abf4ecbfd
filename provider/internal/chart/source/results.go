package source

import (
	"io"
	"os"
	"runtime/debug"
	"sync"
)

// resultsKind holds what the plugin has worked out from charts.
const resultsKind = "results"

// Recall returns what this build of the plugin last remembered on a topic, or nil. The disk may have garbled it.
func (f *Fetcher) Recall(topic string) []byte {
	text, _ := f.cache.read(resultsKind, resultKey(topic))
	return text
}

// Remember keeps a text in the cache, if it can. Neither the topic nor the text may be made from a secret.
func (f *Fetcher) Remember(topic string, text []byte) {
	f.cache.write(resultsKind, resultKey(topic), text)
}

// resultKey is empty, which the cache refuses, if the build can't be told.
func resultKey(topic string) string {
	if thisBuild() == "" {
		return ""
	}
	return keyOf(thisBuild(), topic)
}

// thisBuild tells builds of one version apart too. The linker puts its hash of the whole program near the start of the file.
var thisBuild = sync.OnceValue(func() string {
	info, hasInfo := debug.ReadBuildInfo()
	path, err := os.Executable()
	if err != nil || !hasInfo {
		return ""
	}
	program, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer program.Close()
	start, err := io.ReadAll(io.LimitReader(program, 64<<10))
	if err != nil {
		return ""
	}
	return digestOf(append(start, info.String()...))
})
