package object

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"sync"
)

// recent spares parsing a text twice. A chart's renders, its stored manifest and its other releases have most documents in common.
var recent = memory{limit: 4 << 20}

// memory holds the parses of the texts that were last asked for, in this process alone. Once the newer ones pass the
// limit, in bytes of text, they become the older ones, and those are forgotten.
type memory struct {
	limit int

	mu           sync.Mutex
	newer, older map[textKey]*parse
	size         int
}

// textKey is a digest, since the text itself would keep the whole output of its render in memory.
type textKey [sha256.Size]byte

// sourceLine is the comment that a stored manifest has before each document.
var sourceLine = regexp.MustCompile(`^# Source: [ -~]*\n`)

func keyOfText(text string) textKey {
	return sha256.Sum256([]byte(text[len(sourceLine.FindString(text)):]))
}

// parsesOf returns one for each document. They stay together, however large, so that a probe finds all that its render has left.
func (m *memory) parsesOf(documents []Document) []*parse {
	keys := make([]textKey, len(documents))
	for i, d := range documents {
		keys[i] = keyOfText(d.Text)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.newer == nil || m.size > m.limit {
		m.older = m.newer
		m.newer = map[textKey]*parse{}
		m.size = 0
	}
	parses := make([]*parse, len(documents))
	for i, key := range keys {
		if m.newer[key] == nil {
			m.newer[key] = cmp.Or(m.older[key], &parse{})
			m.size += len(documents[i].Text)
		}
		parses[i] = m.newer[key]
	}
	return parses
}

// parse is the content of one text, which the first to ask works out while the others wait.
type parse struct {
	mu     sync.Mutex
	shared map[string]any
}

// result keeps no fault, since its line depends on the comment that the key leaves out.
func (p *parse) result(text string) (_ map[string]any, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shared == nil {
		p.shared, err = decodeText(text)
	}
	return p.shared, err
}
