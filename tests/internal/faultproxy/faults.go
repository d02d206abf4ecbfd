package faultproxy

import (
	"math/rand/v2"
	"time"
)

// Fault is a way for a request to go wrong.
type Fault string

// The faults that the proxy can inject.
const (
	None         Fault = ""
	Throttle     Fault = "429"         // answered with 429 and Retry-After: 1, and not forwarded
	ServerError  Fault = "500"         // answered with 500, and not forwarded
	DropBefore   Fault = "drop-before" // the connection closes, and the request is not forwarded
	DropAfter    Fault = "drop-after"  // the API server acts on the request, but its answer is lost
	CutWatch     Fault = "cut-watch"   // a watch's connection closes within a second of opening
	Forbidden    Fault = "403"         // answered with 403, and not forwarded; only on request, since no retry cures it
	LongThrottle Fault = "429-long"    // Throttle with Retry-After: 8; only on request
	Unauthorized Fault = "401"         // answered with 401, and not forwarded; only on request
)

// Faults describes a stream of random faults. The zero value injects none.
//
// The seed fixes the fate of the Nth request. Which request is the Nth can vary when the client is concurrent.
type Faults struct {
	Seed uint64
	// Rate is the share of requests that fail, from 0 to 1.
	Rate float64
	// Kinds are the faults to choose from; the default is all but those that come only on request. CutWatch leaves other requests alone.
	Kinds []Fault
	// CutRate is the share of the remaining watches that are cut. Watches are too few for Rate to cut many.
	CutRate float64
}

// draw decides the fate of the nth request, and how long it lives if it is a watch to be cut.
func (f Faults) draw(n int, watch bool) (Fault, time.Duration) {
	random := rand.New(rand.NewPCG(f.Seed, uint64(n)))
	fails, lifetime := random.Float64() < f.Rate, time.Duration(random.Int64N(int64(time.Second)))
	if !fails {
		if watch && random.Float64() < f.CutRate {
			return CutWatch, lifetime
		}
		return None, lifetime
	}
	kinds := f.Kinds
	if len(kinds) == 0 {
		kinds = []Fault{Throttle, ServerError, DropBefore, DropAfter, CutWatch}
	}
	return kinds[random.IntN(len(kinds))], lifetime
}
