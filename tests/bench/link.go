package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// A link carries at most chunksInFlight reads at a time in each direction. That is far more than a command sends in one
// round trip, so only the delay limits it.
const (
	chunkSize      = 64 << 10
	chunksInFlight = 4096
)

// openLink starts a TCP proxy on loopback that makes a server a round trip further away, and returns its address. It
// looks at no byte, so TLS and HTTP/2 run from end to end. It has no loss, no bandwidth limit and no slow start.
func openLink(ctx context.Context, server string, roundTrip time.Duration) (address string, closeLink func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer client.Close()
				if upstream, err := new(net.Dialer).DialContext(ctx, "tcp", server); err == nil {
					relay(ctx, client, upstream, roundTrip)
				}
			})
		}
	})
	return listener.Addr().String(), func() {
		cancel()
		_ = listener.Close()
		running.Wait()
	}, nil
}

// relay joins two connections until both have ended or the context does, and closes them.
func relay(ctx context.Context, client, server net.Conn, roundTrip time.Duration) {
	hangUp := func() {
		_ = client.Close()
		_ = server.Close()
	}
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	// The kernel has answered the client's handshake at once, which a far server could not.
	time.Sleep(roundTrip)
	carry := func(to, from net.Conn) {
		err := copyLate(to, from, roundTrip/2)
		if half, ok := to.(*net.TCPConn); err != nil || !ok || half.CloseWrite() != nil {
			hangUp()
		}
	}
	var directions sync.WaitGroup
	directions.Go(func() { carry(server, client) })
	directions.Go(func() { carry(client, server) })
	directions.Wait()
}

// copyLate is io.Copy with each byte, and the end, arriving a delay after it was read. Reading goes on meanwhile, so
// delays don't add up. After an error, close from.
func copyLate(to io.Writer, from io.Reader, delay time.Duration) error {
	type chunk struct {
		data []byte
		err  error
		due  time.Time
	}
	inFlight, done := make(chan chunk, chunksInFlight), make(chan struct{})
	defer close(done)
	go func() {
		buffer := make([]byte, chunkSize)
		for err := error(nil); err == nil; {
			var n int
			n, err = from.Read(buffer)
			select {
			case inFlight <- chunk{bytes.Clone(buffer[:n]), err, time.Now().Add(delay)}:
			case <-done:
				return
			}
		}
	}()
	for {
		next := <-inFlight
		time.Sleep(time.Until(next.due))
		if len(next.data) > 0 {
			if _, err := to.Write(next.data); err != nil {
				return err
			}
		}
		if errors.Is(next.err, io.EOF) {
			return nil
		}
		if next.err != nil {
			return next.err
		}
	}
}
