package lookups

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func listLookups() []*jinja.Builtin {
	define := func(name, terms, summary string, run func(c *call) []value) *jinja.Builtin {
		return templar.DefineLookup(name, terms, summary, func(_ *templar.Templar, c *call) []value { return run(c) })
	}
	return []*jinja.Builtin{
		define("list", "*items", "The terms as they are.", func(c *call) []value { return slices.Clone(c.Rest) }),
		define("items", "*lists", "The terms, flattened by one level.", func(c *call) []value {
			return spread(c, c.Rest)
		}),
		define("indexed_items", "*lists", "As `items`, each with its index.", func(c *call) []value {
			items := spread(c, c.Rest)
			for i, item := range items {
				items[i] = py.NewTuple(i, item)
			}
			return items
		}),
		define("dict", "*dictionaries",
			"A `key` and `value` dictionary for each entry.", func(c *call) (entries []value) {
				for _, term := range c.Rest {
					entries = append(entries, c.Items(filter(c, "dict2items", term))...)
				}
				return entries
			}),
		define("together", "*lists", "The items at each position.", func(c *call) []value {
			return rows(c, "zip_longest", c.Rest)
		}),
		define("nested", "*lists", "Each way to take one item from each list.", nested),
		define("community.general.cartesian", "*lists", "As `nested`, but a term that is no list is one item.",
			cartesian).Alias("cartesian"),
		define("community.general.flattened", "*lists", "The terms, flattened all the way.", func(c *call) []value {
			return flattened(c, c.Rest, 0)
		}).Alias("flattened"),
		define("subelements", "list, key, flags?", "Pairs of each item and each of its sub-items.", subelements),
		define("sequence", "*ranges, start?, end?, count?, stride?, format?", "Numbers as texts.", sequence),
	}
}

func filter(c *call, name string, subject value, args ...value) value {
	return c.Invoke(c.Environment.Filters.Find(name), subject, args, nil)
}

// spread flattens by one level.
func spread(c *call, terms []value) (items []value) {
	for _, term := range terms {
		if py.Is[*py.List](py.Known(term)) {
			items = append(items, c.OwnItems(term)...)
		} else {
			items = append(items, term)
		}
	}
	return items
}

func rows(c *call, combine string, columns []value) []value {
	if len(columns) == 0 {
		py.Fail("the lookup needs at least one list")
	}
	all := c.Items(filter(c, combine, columns[0], columns[1:]...))
	for i, row := range all {
		all[i] = py.NewList(spread(c, c.Items(row))...)
	}
	return all
}

// nested flattens its rows by one level for each list that it adds, and once more at the end.
func nested(c *call) []value {
	if len(c.Rest) == 0 {
		py.Fail("the lookup needs at least one list")
	}
	all := c.OwnItems(c.Rest[0])
	for _, list := range c.Rest[1:] {
		all = rows(c, "product", []value{py.NewList(all...), list})
	}
	for i, row := range all {
		all[i] = py.NewList(spread(c, c.Items(row))...)
	}
	return all
}

func cartesian(c *call) []value {
	return rows(c, "product", lists.Map(c.Rest, func(term value) value {
		if text, ok := term.(string); ok {
			return py.NewList(py.TrimSpace(text))
		}
		if !py.IsIterable(term) {
			return py.NewList(term)
		}
		return term
	}))
}

// flattened keeps None, trims texts, and ends a list at the text None or null, even if that is alone in a list.
func flattened(c *call, terms []value, depth int) (items []value) {
	for _, term := range terms {
		c.Budget().Descend(depth)
		list, isList := py.Known(term).(*py.List)
		for ; isList && list.Len() == 1; list, isList = py.Known(term).(*py.List) {
			c.Budget().Step()
			term = list.At(0)
		}
		text, isText := term.(string)
		switch {
		case text == "None" || text == "null":
			return items
		case isText && py.TrimSpace(text) != text:
			items = append(items, flattened(c, []value{py.TrimSpace(text)}, depth+1)...)
		case isList:
			inner := flattened(c, list.Items(), depth+1)
			c.ReserveItems(len(inner))
			items = append(items, inner...)
		default:
			items = append(items, term)
		}
	}
	return items
}

func subelements(c *call) (pairs []value) {
	if len(c.Rest) < 2 || len(c.Rest) > 3 {
		py.Fail("subelements takes a list, a key and perhaps flags")
	}
	skipMissing := len(c.Rest) == 3 && flag(c.CallMethod(py.AsDict(c.Rest[2]), "get", "skip_missing"))
	items := c.Rest[0]
	path := strings.Split(py.AsText(c.Rest[1]), ".")
	if py.Is[*py.Dict](items) {
		if c.CallMethod(items, "get", "skipped", false) != false {
			return nil
		}
		items = c.CallMethod(items, "values")
	}
	for _, item := range py.AsList(items).Items() {
		if c.CallMethod(py.AsDict(item), "get", "skipped", false) != false {
			continue
		}
		followed, list := sublist(py.AsDict(item), path, skipMissing)
		for _, element := range list {
			pairs = append(pairs, py.NewTuple(without(c, item, followed), element))
		}
	}
	return pairs
}

// sublist returns the list at the end of a path, and the keys that led to it. With skipMissing, Ansible passes over a
// key that is absent or leads to no dictionary, and tries the next in the same place.
func sublist(dict *py.Dict, path []string, skipMissing bool) (followed []string, items []value) {
	for _, key := range path {
		inner, found := dict.Get(key)
		switch {
		case found && key == path[len(path)-1]:
			if !py.Is[*py.List](py.Known(inner)) {
				py.Fail("the key %s must lead to a list, not to a %s", key, py.TypeName(inner))
			}
			return append(followed, key), py.AsList(inner).Items()
		case found && py.Is[*py.Dict](py.Known(inner)):
			followed = append(followed, key)
			dict = py.AsDict(inner)
		case skipMissing:
		case found:
			py.Fail("the key %s must lead to a dictionary, not to a %s", key, py.TypeName(inner))
		default:
			py.Fail("an item has no key %s", py.Quote(key))
		}
	}
	return nil, nil
}

// without returns a copy of nested dictionaries that lacks the entry at a path, which the lookup takes out.
func without(c *call, dict value, path []string) value {
	copied := c.MakeDict([]value{dict}, nil)
	if inner, _ := copied.Get(path[0]); len(path) > 1 {
		copied.Set(path[0], without(c, inner, path[1:]))
	} else {
		copied.Delete(path[0])
	}
	return copied
}

func sequence(c *call) (texts []value) {
	terms := c.Rest
	if len(terms) == 0 {
		terms = []value{""}
	}
	for _, term := range terms {
		options := py.DictOf("start", 1, "stride", 1, "format", "%d")
		options.Update(c.MakeDict(nil, c.Keywords))
		options.Update(sequenceOptions(c, c.Str(term)))
		format, _ := options.Get("format")
		for _, n := range c.Items(sequenceRange(options)) {
			texts = append(texts, c.Interpolate(py.AsText(format), n))
		}
	}
	return texts
}

// sequenceOptions reads "start=1 end=9" or the short form "1-9/2:node%d".
func sequenceOptions(c *call, term string) *py.Dict {
	bounds, format, formatted := strings.Cut(term, ":")
	if bounds == "" || strings.Contains(bounds, "=") {
		pairs, _, err := templar.ParsePairs(term)
		py.Check(err)
		return c.MakeDict(nil, pairs)
	}
	bounds, stride, strided := strings.Cut(bounds, "/")
	options := py.DictOf("end", bounds)
	if start, end, ok := strings.Cut(bounds, "-"); ok {
		options = py.DictOf("start", start, "end", end)
	}
	if strided {
		options.Set("stride", stride)
	}
	if formatted {
		options.Set("format", format)
	}
	return options
}

func sequenceRange(options *py.Dict) *py.Range {
	numbers := map[value]int{}
	for name, option := range options.All() {
		switch name {
		case "start", "end", "count", "stride":
			numbers[name] = py.ToInt(option)
		case "format":
		default:
			py.Fail("sequence has no option %s", name)
		}
	}
	start := numbers["start"]
	end := numbers["end"]
	stride := numbers["stride"]
	if options.Has("count") == options.Has("end") {
		py.Fail("sequence needs either count or end")
	} else if options.Has("count") {
		end = start + numbers["count"]*stride - 1
	}
	switch {
	case stride == 0 || options.Has("count") && numbers["count"] == 0:
		return &py.Range{Step: 1}
	case end != start && (end > start) != (stride > 0):
		py.Fail("the stride of the sequence leads away from its end")
	}
	return &py.Range{Start: start, Stop: end + max(-1, min(stride, 1)), Step: stride}
}
