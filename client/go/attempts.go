package mortise

// What a failure means, and whether the call is sent again. It is the same on both transports.

import (
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"syscall"
	"time"

	"google.golang.org/grpc/codes"
)

const (
	reconnectPause = 50 * time.Millisecond
	firstBackoff   = 4 * time.Millisecond
	longestBackoff = 500 * time.Millisecond
)

// failure is the end of one try.
type failure struct {
	*Error
	inDoubt            bool // The request was sent, and no reply came.
	hasOtherConnection bool // Nothing was done, and a new connection may do better.
}

func certain(err *Error) *failure { return &failure{Error: err} }

// forChange is the error of a call that is not safe to send again.
func (f *failure) forChange() *Error {
	if !f.inDoubt {
		return f.Error
	}
	return &Error{f.Code, "OUTCOME_UNKNOWN", f.Message + "; a change may or may not have been made: look before you retry"}
}

func late(address string, sent bool) *failure {
	return &failure{Error: errorf(codes.DeadlineExceeded, "", "no answer from %s in time", address), inDoubt: sent}
}

func broken(address, detail string, sent bool) *failure {
	err := errorf(codes.Unavailable, "CONNECTION_FAILED", "the connection to %s broke (%s)", address, detail)
	return &failure{Error: err, inDoubt: sent}
}

func notConnected(address string, cause error, detail string) *failure {
	if errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, syscall.ECONNREFUSED) {
		return certain(errorf(codes.Unavailable, "NO_DAEMON",
			"no daemon answers at %s: start mortised, or set MORTISE_ADDRESS to its address", address))
	}
	return certain(errorf(codes.Unavailable, "CONNECTION_FAILED", "the connection to %s failed (%s)", address, detail))
}

func (e *Error) isOverloaded() bool { return e != nil && e.Reason == "OVERLOADED" }

// attempts are the tries of one call.
type attempts struct {
	repeatable       bool
	deadline         time.Time
	reconnectTimeout time.Duration

	giveUp   time.Time // On a daemon that is not there.
	backoff  time.Duration
	switched bool
}

func (c *Client) newAttempts(ctx context.Context, how method) attempts {
	deadline, limited := ctx.Deadline()
	if !limited {
		timeout := c.options.SlowTimeout
		if how.repeatable && !how.slow {
			timeout = c.options.Timeout
		}
		deadline = time.Now().Add(timeout)
	}
	return attempts{repeatable: how.repeatable, deadline: deadline, reconnectTimeout: c.options.ReconnectTimeout}
}

// pauseAfter waits for the next try, or returns the error of the whole call.
func (a *attempts) pauseAfter(ctx context.Context, f *failure) error {
	if f.inDoubt && !a.repeatable {
		return f.forChange()
	}
	if f.hasOtherConnection && !a.switched {
		a.switched = true
		return nil
	}
	pause, left := reconnectPause, time.Until(a.deadline)
	if f.isOverloaded() {
		if left < reconnectPause { // A try with next to no time would end in doubt, where this is certain.
			return f.Error
		}
		a.giveUp = time.Time{}
		pause = a.nextBackoff(left / 2)
	} else {
		setIfZero(&a.giveUp, time.Now().Add(a.reconnectTimeout))
		again := f.Reason == "NO_DAEMON" || f.Reason == "CONNECTION_FAILED" || a.repeatable && f.Reason == "STOPPING"
		if !again || time.Until(a.giveUp) < pause || left < 2*pause {
			return f.Error
		}
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done(): // The next try says so.
	}
	return nil
}

func (a *attempts) nextBackoff(most time.Duration) time.Duration {
	setIfZero(&a.backoff, firstBackoff)
	if a.backoff < most {
		most = a.backoff
	}
	if a.backoff *= 2; a.backoff > longestBackoff {
		a.backoff = longestBackoff
	}
	// Before Go 1.20, math/rand gives every process the same numbers.
	return most/2 + time.Duration(new(maphash.Hash).Sum64()%uint64(most/2))
}
