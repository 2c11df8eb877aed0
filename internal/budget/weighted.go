package budget

// weighted is the cost model that is being replaced. This file goes with its last caller.
type weighted struct {
	work      int64
	nextCheck int64
	memory    int64
}

// ChargeStep is replaced by [Budget.Step].
func (b *Budget) ChargeStep(n int) error {
	b.work += int64(n)
	if b.work < b.nextCheck {
		return nil
	}
	if b.work > b.limits.Work {
		return limitError("work limit of %d steps", b.limits.Work)
	}
	if b.limits.Time > 0 && b.clock.Elapsed() > b.limits.Time {
		return limitError("time limit of %v", b.limits.Time)
	}
	if err := b.ctx.Err(); err != nil {
		return limitError("stopped: %v", err)
	}
	b.nextCheck = min(b.work+1024, b.limits.Work+1)
	return nil
}

// Fit is replaced by [Budget.Reserve].
func (b *Budget) Fit(bytes int) error {
	if bytes < 0 || int64(bytes) > b.limits.Size {
		return SizeError(b.limits.Size)
	}
	return nil
}

// Alloc is replaced by [Budget.Reserve], or by nothing.
func (b *Budget) Alloc(bytes int) error {
	if err := b.Fit(bytes); err != nil {
		return err
	}
	if b.memory += int64(bytes); b.memory > b.limits.Memory {
		return limitError("memory limit of %d MiB", b.limits.Memory>>20)
	}
	return nil
}

// AllocEach is replaced by [Budget.ReserveEach], or by nothing.
func (b *Budget) AllocEach(count, bytes int) error {
	if count <= 0 || bytes <= 0 {
		return nil
	}
	if count > int(b.limits.Size)/bytes {
		return SizeError(b.limits.Size)
	}
	return b.Alloc(count * bytes)
}

// ChargeCount is replaced by [Budget.Count].
func (b *Budget) ChargeCount(n int, things string) error {
	if int64(n) > b.limits.Count {
		return limitError("count limit of %d %s", b.limits.Count, things)
	}
	return nil
}

// ChargeEnter is replaced by [Budget.Enter].
func (b *Budget) ChargeEnter() error {
	if b.depth >= MaxRecursion {
		return limitError("recursion limit of %d calls", MaxRecursion).
			WithHint("look for a macro, include, variable or module that leads back to itself")
	}
	b.depth++
	return nil
}
