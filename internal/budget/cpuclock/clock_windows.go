package cpuclock

import (
	"syscall"
	"time"
)

// processorTime is that of the whole process, since package syscall has no clock for a thread.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // neither call fails for the process itself
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return span(kernel) + span(user)
}

// span reads a number of ticks of 100 ns. Filetime.Nanoseconds would take it for a date.
func span(t syscall.Filetime) time.Duration {
	return 100 * time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime))
}
