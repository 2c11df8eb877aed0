package manifest

import "io"

// flushSize is how much output is gathered before it is written.
const flushSize = 64 << 10

// WriteYAML writes objects as YAML documents separated by ---.
func WriteYAML(w io.Writer, objects []*Object) error {
	return writeEach(w, objects, "", "---\n", "", AppendYAML)
}

// WriteJSON writes objects as one v1 List.
func WriteJSON(w io.Writer, objects []*Object) error {
	const head = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": ["
	const tail = "]\n}\n"
	if len(objects) == 0 {
		return writeEach(w, nil, head, "", tail, nil)
	}
	return writeEach(w, objects, head+"\n    ", ",\n    ", "\n  "+tail, func(out []byte, root *Node) []byte {
		return appendIndentedJSON(out, root, 2)
	})
}

// WriteKYAML writes objects in Kubernetes' YAML dialect of braces and quoted strings.
func WriteKYAML(w io.Writer, objects []*Object) error {
	return writeEach(w, objects, "", "", "", func(out []byte, root *Node) []byte {
		return append(appendKYAML(append(out, "---\n"...), root, 0), '\n')
	})
}

func writeEach(w io.Writer, objects []*Object, head, between, tail string, write func([]byte, *Node) []byte) error {
	out := []byte(head)
	for i, object := range objects {
		if i > 0 {
			out = append(out, between...)
		}
		out = write(out, object.Root)
		if len(out) >= flushSize {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	_, err := w.Write(append(out, tail...))
	return err
}
