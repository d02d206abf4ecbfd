package main

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testRoundTrip = 50 * time.Millisecond

// farEcho connects to an echo server through relay. The tests that use it run on synctest's clock, which moves only
// when every goroutine waits, so their times are exact on any machine.
func farEcho(t *testing.T) net.Conn {
	client, near := net.Pipe()
	far, server := net.Pipe()
	go func() { _, _ = io.Copy(server, server) }()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		relay(t.Context(), near, far, testRoundTrip)
	}()
	t.Cleanup(func() { <-ended })
	return client
}

// exchange sends a message and returns how long its echo took.
func exchange(t *testing.T, connection net.Conn, message []byte) time.Duration {
	start := time.Now()
	go func() { _, _ = connection.Write(message) }()
	echo := make([]byte, len(message))
	_, err := io.ReadFull(connection, echo)
	require.NoError(t, err)
	require.True(t, bytes.Equal(message, echo), "the echo differs")
	return time.Since(start)
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func TestConnectingAndEachExchangeTakeOneRoundTripWhateverTheSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connection := farEcho(t)
		assert.Equal(t, 2*testRoundTrip, exchange(t, connection, []byte("first")))
		assert.Equal(t, testRoundTrip, exchange(t, connection, []byte("second")))
		assert.Equal(t, testRoundTrip, exchange(t, connection, noise(100*chunkSize)))
	})
}

func TestAMessageDoesNotWaitForTheOneBefore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const gap, count = 7 * time.Millisecond, 20
		connection := farEcho(t)
		exchange(t, connection, []byte("connect"))
		start := time.Now()
		go func() {
			for i := range byte(count) {
				_, _ = connection.Write([]byte{i})
				time.Sleep(gap)
			}
		}()
		for i := range byte(count) {
			echo := make([]byte, 1)
			_, err := connection.Read(echo)
			require.NoError(t, err)
			assert.Equal(t, i, echo[0])
			assert.Equal(t, time.Duration(i)*gap+testRoundTrip, time.Since(start))
		}
	})
}

func TestALinkCarriesTheAnswerAfterTheClientHasFinishedWriting(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	go func() {
		if connection, err := server.Accept(); err == nil {
			defer connection.Close()
			question, _ := io.ReadAll(connection)
			_, _ = connection.Write(question)
		}
	}()
	address, closeLink, err := openLink(t.Context(), server.Addr().String(), time.Millisecond)
	require.NoError(t, err)
	defer closeLink()

	client, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer client.Close()
	question := noise(10 * chunkSize)
	_, err = client.Write(question)
	require.NoError(t, err)
	require.NoError(t, client.(*net.TCPConn).CloseWrite())
	answer, err := io.ReadAll(client)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(question, answer), "the answer differs")
}
