package kubectl

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// stream is what passes through a pipe or a redirection.
type stream struct {
	// text comes first, and then the parts that were added to it.
	text  Word
	parts []Word
	// objects are the output of a dry run. They are never printed, so that they keep their marks and lines.
	objects []*manifest.Object
	// files are those whose content the text has.
	files     []string
	isUnknown bool
}

type streams struct {
	in  *stream
	out *stream
}

func (s *stream) isEmpty() bool { return s.text.Text == "" && s.parts == nil && s.objects == nil }

func (s *stream) add(more *stream) {
	mixes := s.objects != nil && !more.isEmpty() || more.objects != nil && !s.isEmpty()
	s.isUnknown = s.isUnknown || more.isUnknown || mixes
	s.objects = append(s.objects, more.objects...)
	s.files = append(s.files, more.files...)
	if text := more.joined(); text.Text != "" {
		s.parts = append(s.parts, text)
	}
}

func (s *stream) joined() Word {
	if s.parts == nil {
		return s.text
	}
	var all rendered.Builder
	all.AddAll(s.text)
	for _, part := range s.parts {
		all.AddAll(part)
	}
	return all.Document()
}

// take returns the content, and leaves none for the next reader.
func (s *stream) take() *stream {
	content := *s
	*s = stream{}
	return &content
}

// knownText returns the content of a stream that has to be text.
func (s *stream) knownText() Word {
	if s.isUnknown || s.objects != nil {
		giveUp("it uses a file or an output whose content is not known")
	}
	return s.joined()
}

// redirect returns the streams of a statement, and what to do once it has run.
func (s *shell) redirect(redirects []*syntax.Redirect, outer streams) (inner streams, finish func()) {
	inner = outer
	finish = func() {}
	for _, redirect := range redirects {
		descriptor := ""
		if redirect.N != nil {
			descriptor = redirect.N.Value
		}
		switch op := redirect.Op; {
		case descriptor == "" && (op == syntax.Hdoc || op == syntax.DashHdoc):
			inner.in = &stream{text: s.hereDocument(redirect)}
		case descriptor == "" && op == syntax.WordHdoc:
			inner.in = &stream{text: s.text(redirect.Word), parts: []Word{{Text: "\n"}}}
		case descriptor == "" && op == syntax.RdrIn:
			inner.in = s.readFile(s.text(redirect.Word))
		case descriptor == "2" && (redirect.Word.Lit() == "/dev/null" || op == syntax.DplOut):
			s.result.StderrIsKnown = false
		case descriptor != "" && descriptor != "1":
			giveUp("it has a redirection that is not followed")
		case redirect.Word.Lit() == "/dev/null" && (op != syntax.RdrAll || s.isBash), op == syntax.DplOut:
			s.result.StderrIsKnown = s.result.StderrIsKnown && op == syntax.RdrOut
			inner.out = &stream{}
		case (op == syntax.RdrOut || op == syntax.AppOut) && inner.out == outer.out:
			inner.out, finish = s.toFile(s.text(redirect.Word), op == syntax.AppOut)
		default:
			giveUp("it has a redirection that is not followed")
		}
	}
	return inner, finish
}

func (s *shell) toFile(name Word, appends bool) (out *stream, finish func()) {
	s.takeEffect()
	out = &stream{}
	if appends {
		out = s.readFile(name)
	}
	file := s.resolve(name.Text)
	s.result.Written[file] = Word{}
	return out, func() {
		text := out.knownText()
		s.Budget.Reserve(len(text.Text))
		s.result.Written[file] = text
	}
}
