l: [1, 2]
d: {a: 1, items: 2}
m: {a: 1, b: "{{ m.a }}"}
n: 3
z: null
x: outer
e: ""
lz: [1, "{{ nope }}"]
bad: "{{ 1 / 0 }}"
usesl: "{{ l }}"
js: '{"a": 1}'
u1: !unsafe 5
u2: !unsafe "5"
ts: 2001-12-14t21:59:43.10-05:00
nums: [0o14, 014, 0b11, 1_000, +1, -0x1f, 09, .inf, 1:2:3, 0., -.5, 1e+3, 2001-1-1]
bin: !!binary aGk=
tagged: [!!str 1, !!int "2", !!float 3]
omitted: "{{ omit }}"
tup: "{{ (1, 2) }}"
rng: "{{ range(2) }}"
keys: "{{ d.keys() }}"
mac: "{% macro f() %}[1]{% endmacro %}{{ f() + f() }}"
iff: "{{ 'a' if false }}"
cm: "{# c #}"
nl: "{{ n }}\n\n"
