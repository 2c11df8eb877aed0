s: Hello World-x_y
u: "Ünï çødé ß"
ml: "a\n\n  b c\nd\n"
n: 7
f: 2.5
l: [3, 1, 2, 3]
w: [b, A, c, a]
d: {b: 1, a: {x: [1, 2]}, c: null}
ld: [{k: b, v: 2}, {k: a, v: 1}, {k: B, v: 3, o: true}]
t: "{{ n + 1 }}"
tl: "{{ l + [n] }}"
dt: 2024-02-29 10:20:30
z: null
