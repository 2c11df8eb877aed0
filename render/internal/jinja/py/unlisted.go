package py

import "slices"

// AddUnlisted gives a dictionary entries that only a real run has. They are found by their keys, but a loop, a
// comparison or a print of the dictionary does not meet them. The function returns nil for any other key, and a marker
// with [Marker.Fields] for an entry that is surely there.
func (d *Dict) AddUnlisted(find func(key string) *Marker) {
	earlier := d.source
	d.hasUnlisted = true
	d.source = func(key Value) (Value, bool) {
		name, _ := key.(string)
		if marker := find(name); marker != nil {
			return marker, true
		}
		if earlier == nil {
			return nil, false
		}
		return earlier(key)
	}
}

func (d *Dict) shareUnlisted(original *Dict) {
	if original.hasUnlisted {
		d.hasUnlisted = true
		d.source = original.source
	}
}

// resolveUnlisted passes the entries through a function, as [Runtime.Lazily] does with those that are listed.
func (d *Dict) resolveUnlisted(resolve func(Value) Value) {
	source := d.source
	d.hasUnlisted = true
	d.source = func(key Value) (Value, bool) {
		v, found := source(key)
		return resolve(v), found
	}
}

func (d *Dict) dropUnlisted(dropped Value) {
	source := d.source
	d.source = func(key Value) (Value, bool) {
		if key == Plain(dropped) {
			return nil, false
		}
		return source(key)
	}
}

// holdsUnlisted trips the marker of an entry that may or may not be there.
func (d *Dict) holdsUnlisted(key Value) bool {
	v, found := d.source(Plain(key))
	if marker, ok := v.(*Marker); ok && marker.Fields == nil {
		marker.Trip()
	}
	return found
}

// KeepUnlisted does work that prints data and reads it back, and gives the dictionaries their unlisted entries again.
func (r *Runtime) KeepUnlisted(work func() Value) Value {
	start := len(r.printed)
	wasKeeping := r.keepsUnlisted
	r.keepsUnlisted = true
	defer func() {
		r.printed = r.printed[:start]
		r.keepsUnlisted = wasKeeping
	}()
	v := work()
	restoreUnlisted(v, r.printed[start:])
	return v
}

// restoreUnlisted meets the dictionaries in the order in which they were printed, and returns those that are left.
func restoreUnlisted(v Value, printed []*Dict) []*Dict {
	if len(printed) == 0 {
		return nil
	}
	switch v := v.(type) {
	case *List:
		for _, item := range v.Items() {
			printed = restoreUnlisted(item, printed)
		}
	case *Dict:
		if slices.Equal(v.keys, printed[0].keys) {
			v.shareUnlisted(printed[0])
			printed = printed[1:]
		}
		for _, item := range v.All() {
			printed = restoreUnlisted(item, printed)
		}
	}
	return printed
}

// Dumped notes that a text is a value as JSON or YAML, and returns the text.
func (r *Runtime) Dumped(v, text Value) Value {
	r.dumped = v
	r.dumpedText, _ = Plain(text).(string)
	return text
}

// Loaded returns the value that was read from a text. If [Runtime.Dumped] has just had that text, the dictionaries get
// their unlisted entries back.
func (r *Runtime) Loaded(text string, v Value) Value {
	if text == r.dumpedText {
		copyUnlisted(v, r.dumped)
	}
	return v
}

func copyUnlisted(v, original Value) {
	switch v := v.(type) {
	case *List:
		if original, ok := original.(*List); ok && original.Len() == v.Len() {
			originals := original.Items()
			for i, item := range v.Items() {
				copyUnlisted(item, originals[i])
			}
		}
	case *Dict:
		if original, ok := original.(*Dict); ok {
			v.shareUnlisted(original)
			for key, item := range v.All() {
				originalItem, _ := original.Get(key)
				copyUnlisted(item, originalItem)
			}
		}
	}
}
