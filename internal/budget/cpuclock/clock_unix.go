//go:build unix

package cpuclock

import (
	"time"

	"golang.org/x/sys/unix"
)

func processorTime() time.Duration {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spent) // it fails only for a clock that does not exist
	return time.Duration(spent.Nano())
}
