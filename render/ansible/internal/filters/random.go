package filters

import (
	"crypto/sha512"
	"math/big"
	"math/bits"

	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func randomFilters() []*builtin {
	return []*builtin{
		jinja.Define("random", "start?, step?, seed?",
			"An item, or a number below this one. Not known offline without `seed`.", random),
		jinja.Define("shuffle", "seed?", "In random order. Not known offline without `seed`.", shuffle),
	}
}

func random(c *call) value {
	if c.Arg(2) == nil {
		return c.Unknowable("random", "it has no seed")
	}
	choices := c.Self
	if py.IsInteger(choices) {
		numbers := &py.Range{Stop: py.AsInt(choices), Step: 1}
		if c.Flag(0) {
			numbers.Start = py.AsInt(c.Arg(0))
		}
		if c.Flag(1) {
			numbers.Step = py.AsInt(c.Arg(1))
		}
		choices = numbers
	} else if c.Flag(0) || c.Flag(1) {
		py.Fail("start and step go only with an integer")
	}
	if c.Len(choices) == 0 {
		py.Fail("there is nothing to choose from")
	}
	return entry(c, choices, newTwister(c.Arg(2)).below(c.Len(choices)))
}

func shuffle(c *call) value {
	if !py.IsIterable(c.Self) {
		return c.Self
	}
	if !c.Flag(0) {
		return c.Unknowable("shuffle", "it has no seed")
	}
	items := c.OwnItems(c.Self)
	source := newTwister(c.Arg(0))
	for i := len(items) - 1; i > 0; i-- {
		j := source.below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return py.NewList(items...)
}

const twisterSize = 624

// mersenneTwister is the Mersenne Twister of Python's random module, seeded as that does.
type mersenneTwister struct {
	state [twisterSize]uint32
	next  int
}

func newTwister(seed value) *mersenneTwister {
	number := new(big.Int)
	if text, ok := seed.(string); ok {
		sum := sha512.Sum512([]byte(text))
		number.SetBytes(append([]byte(text), sum[:]...))
	} else if f, ok := seed.(float64); ok {
		number = floatHash(f)
	} else {
		number.Abs(py.BigInt(seed))
	}
	data := number.Bytes()
	key := make([]uint32, max(1, (len(data)+3)/4))
	for i := range data {
		key[i/4] |= uint32(data[len(data)-1-i]) << (i % 4 * 8)
	}
	t := &mersenneTwister{}
	t.state[0] = 19650218
	spread := func(i int) uint32 { return t.state[i-1] ^ t.state[i-1]>>30 }
	for i := 1; i < twisterSize; i++ {
		t.state[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	mix := func(factor, addend uint32) {
		t.state[i] = (t.state[i] ^ spread(i)*factor) + addend
		i++
		if i == twisterSize {
			t.state[0] = t.state[twisterSize-1]
			i = 1
		}
	}
	for k := range max(twisterSize, len(key)) {
		mix(1664525, key[k%len(key)]+uint32(k%len(key)))
	}
	for range twisterSize - 1 {
		mix(1566083941, -uint32(i))
	}
	t.state[0] = 1 << 31
	return t
}

// floatHash is Python's hash() of a float, read as a number without a sign.
func floatHash(f float64) *big.Int {
	exact := new(big.Rat).SetFloat64(f)
	prime := big.NewInt(1<<61 - 1)
	if exact == nil {
		py.Fail("the seed must be finite")
	}
	hash := new(big.Int).ModInverse(exact.Denom(), prime)
	hash.Rem(hash.Mul(hash, exact.Num()), prime)
	if hash.Int64() == -1 {
		hash.SetInt64(-2)
	}
	return hash.Mod(hash, new(big.Int).Lsh(big.NewInt(1), 64))
}

func (t *mersenneTwister) word() uint32 {
	i := t.next
	t.next = (i + 1) % twisterSize
	y := t.state[i]&(1<<31) | t.state[t.next]&(1<<31-1)
	y = t.state[(i+397)%twisterSize] ^ y>>1 ^ y&1*0x9908b0df
	t.state[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// below returns a number from 0 to just under n.
func (t *mersenneTwister) below(n int) int {
	for {
		number := 0
		wanted := bits.Len(uint(n))
		for done := 0; done < wanted; done += 32 {
			number |= int(t.word()>>max(0, 32-wanted+done)) << done
		}
		if number < n {
			return number
		}
	}
}
