package node

import (
	"io"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

const (
	notesAddress = address + ":7000"
	podNamespace = "$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace)"
	notesURL     = "http://" + notesAddress + "/" + podNamespace

	noteScript  = "#!/bin/sh\nwget -qO /dev/null --post-data \"$*\" " + notesURL + "\n"
	awaitScript = "#!/bin/sh\nuntil wget -qO- " + notesURL + " | grep -qxF -- \"$*\"; do sleep 0.2; done\n"
)

var (
	notesMu sync.Mutex
	notes   = map[string][]string{}
)

// Notes returns what has been noted in k's namespace, in the order in which it happened. In a pod, `note TEXT` adds a
// note, and `await TEXT` waits until there is one with that text. So a test can follow its pods, and hold them up.
func Notes(k *cluster.Kube) []string { return notesOf(k.Namespace) }

// Note is a test's `note`.
func Note(k *cluster.Kube, text string) { addNote(k.Namespace, text) }

// Await is a test's `await`.
func Await(k *cluster.Kube, text string) {
	k.Eventually("the note "+text, func() bool { return slices.Contains(Notes(k), text) })
}

func notesOf(namespace string) []string {
	notesMu.Lock()
	defer notesMu.Unlock()
	return slices.Clone(notes[namespace])
}

func addNote(namespace, text string) {
	notesMu.Lock()
	defer notesMu.Unlock()
	notes[namespace] = append(notes[namespace], text)
}

// serveNotes answers the pods until the process ends.
func serveNotes() error {
	listener, err := net.Listen("tcp", notesAddress)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{namespace}", func(_ http.ResponseWriter, r *http.Request) {
		if text, err := io.ReadAll(r.Body); err == nil {
			addNote(r.PathValue("namespace"), string(text))
		}
	})
	mux.HandleFunc("GET /{namespace}", func(w http.ResponseWriter, r *http.Request) {
		for _, text := range notesOf(r.PathValue("namespace")) {
			_, _ = io.WriteString(w, text+"\n")
		}
	})
	go func() { _ = http.Serve(listener, mux) }()
	return nil
}
