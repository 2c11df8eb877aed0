package budget

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/kubeplain/kubeplain/render"
)

func TestEachLimitIsNamed(t *testing.T) {
	var held [][]byte
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	roomy := Limits{Work: math.MaxInt64, Size: 64 << 20, Memory: 1 << 40, Count: 10}
	for _, c := range []struct {
		want   string
		ctx    context.Context
		limits Limits
		spend  func(*Budget)
	}{
		{"work limit", t.Context(), Limits{Work: 10}, (*Budget).Step},
		{"size limit", t.Context(), roomy, func(b *Budget) { b.ReserveEach(math.MaxInt, 2) }},
		{"count limit", t.Context(), roomy, func(b *Budget) { b.Count(11, "objects") }},
		{"nesting limit", t.Context(), roomy, func(b *Budget) { b.Descend(MaxNesting + 1) }},
		{"recursion limit", t.Context(), roomy, (*Budget).Enter},
		{"stopped", cancelled, roomy, (*Budget).Step},
		{"time limit", t.Context(), Limits{Work: math.MaxInt64, Time: time.Nanosecond}, (*Budget).Step},
		{"memory limit", t.Context(), Limits{Size: 64 << 20, Memory: 16 << 20}, func(b *Budget) {
			b.Reserve(8 << 20)
			held = append(held, make([]byte, 8<<20))
		}},
	} {
		b := New(c.ctx, c.limits)
		exceeded := b.Run(func() {
			for {
				c.spend(b)
			}
		})
		if !strings.Contains(exceeded.Message, c.want) || exceeded.Code != render.CodeLimit {
			t.Errorf("%s: got %v", c.want, exceeded)
		}
	}
}

func TestASwallowedLimitStillEndsTheWork(t *testing.T) {
	b := New(t.Context(), DefaultLimits())
	swallow := func() {
		defer func() { _ = recover() }()
		b.Reserve(math.MaxInt)
	}
	wentOn := false
	exceeded := b.Run(func() {
		swallow()
		b.Step()
		wentOn = true
	})
	if exceeded == nil || wentOn {
		t.Errorf("got %v, and the work went on: %v", exceeded, wentOn)
	}
}

func TestInputRaisesTheLimits(t *testing.T) {
	b := New(t.Context(), Limits{Work: 1, Size: 1})
	b.Admit(100)
	exceeded := b.Run(func() {
		b.Reserve(100)
		for range 100 {
			b.Step()
		}
	})
	if exceeded != nil {
		t.Error(exceeded)
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "fault" {
			t.Errorf("got %v", cause)
		}
	}()
	_ = New(t.Context(), DefaultLimits()).Run(func() { panic("fault") })
}
