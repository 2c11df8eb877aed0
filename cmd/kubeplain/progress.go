package main

import (
	"fmt"
	"strings"
)

// drawProgress draws a bar on standard error, and wipes it when the work is done. A library for this would link
// net/http, which slows every start.
func (a *app) drawProgress(done, total int) {
	const width, clearLine = 30, "\r\x1b[K"
	if filled := done * width / total; done == total {
		fmt.Fprint(a.stderr, clearLine)
	} else {
		fmt.Fprintf(a.stderr, "%srendering [%s%s] %d/%d", clearLine, strings.Repeat("#", filled),
			strings.Repeat(" ", width-filled), done, total)
	}
}
