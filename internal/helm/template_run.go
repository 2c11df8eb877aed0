package helm

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

const (
	// Helm waits for the network, so it gets this many times an input's processor time, by the clock.
	timeFactor = 4
	// longestRun holds where no limit of time is set.
	longestRun = 10 * time.Minute
	// maxComplaint is the most bytes of helm's standard error that are kept.
	maxComplaint = 16 << 10

	withheldReason = "the reason is not shown, because the release holds a protected value"
)

// runHelm runs the helm on PATH in a folder, and returns its standard output.
func (c *conversion) runHelm(dir string, args []string) (string, error) {
	limits := c.budget.Limits()
	timeout := cmp.Or(timeFactor*limits.Time, longestRun)
	ctx, stop := context.WithTimeout(c.budget.Context(), timeout)
	defer stop()
	output := &boundedText{limit: limits.Size, onExcess: stop}
	complaint := &boundedText{limit: maxComplaint, onExcess: func() {}}
	command := exec.CommandContext(ctx, "helm", args...)
	command.Dir = dir
	command.Stdout = output
	command.Stderr = complaint
	command.WaitDelay = time.Second
	err := command.Run()
	switch {
	case output.exceeded:
		return "", budget.SizeError(limits.Size)
	case err == nil:
		return output.text.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", render.Errorf(c.At, codeRefused, "--helm objects needs helm, which is not on PATH").
			WithHint("install helm, or keep the release with --helm flux or --helm argocd")
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", render.Errorf(c.At, render.CodeLimit, "helm took more than %s for %s", timeout, c.Step).
			WithHint("raise the limit with --limit-factor")
	}
	reason := cmp.Or(errorIn(complaint.text.String()), err.Error())
	if anyHas(rendered.Protected, c.nodes()...) {
		reason = withheldReason // a chart can quote a value in any encoding
	}
	return "", render.Errorf(c.At, codeRefused, "helm fails for %s: %s", c.Step, reason)
}

// errorIn returns helm's error on one line, without the warnings before it and the advice on its own flags.
func errorIn(complaint string) string {
	if _, reason, found := strings.Cut("\n"+complaint, "\nError: "); found {
		complaint = reason
	}
	complaint, _, _ = strings.Cut(complaint, "Use --debug flag")
	return strings.Join(strings.Fields(complaint), " ")
}

// boundedText keeps the start of what is written to it.
type boundedText struct {
	text     strings.Builder
	limit    int64
	exceeded bool
	onExcess func()
}

func (b *boundedText) Write(data []byte) (int, error) {
	room := b.limit - int64(b.text.Len())
	b.text.Write(data[:min(int64(len(data)), room)])
	if int64(len(data)) > room {
		b.exceeded = true
		b.onExcess()
	}
	return len(data), nil
}
