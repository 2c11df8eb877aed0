package kubectl

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// shell is a shell or a subshell.
type shell struct {
	*run
	source    *rendered.Indexed
	folder    string
	variables map[string]variable
	isBash    bool

	exitsOnError bool
	pipefail     bool
	// isCondition says that a status is being tested, so that a failure ends nothing.
	isCondition bool
	// hasAlternative says that a cluster is changed in another way if the commands fail.
	hasAlternative bool
	// isUnsure says that it is not known whether the commands run, so that none may have an effect.
	isUnsure  bool
	hasExited bool
	last      Status
}

type variable struct {
	value      Word
	isExported bool
}

func newShell(run *run) *shell {
	variables := map[string]variable{}
	for name, value := range run.Environment {
		variables[name] = variable{value: value, isExported: true}
	}
	return &shell{run: run, folder: run.Folder, variables: variables, isBash: run.Bash}
}

func (s *shell) subshell() *shell {
	inner := *s
	inner.variables = maps.Clone(s.variables)
	return &inner
}

// takeEffect is called before anything that outlasts its command.
func (s *shell) takeEffect() {
	if s.isUnsure {
		giveUp("it depends on the outcome of a command that only a real run knows")
	}
}

func (s *shell) script(text Word, streams streams) Status {
	file, isValid := clustertool.Parse(text.Text)
	if !isValid || strings.ContainsAny(text.Text, "\r\x00") {
		giveUp("it is not plain shell")
	}
	s.source = rendered.Index(text)
	return s.statements(file.Stmts, streams)
}

func (s *shell) statements(statements []*syntax.Stmt, streams streams) Status {
	status := Success
	for _, statement := range statements {
		if s.hasExited {
			break
		}
		status = s.statement(statement, streams)
	}
	return status
}

func (s *shell) statement(statement *syntax.Stmt, outer streams) Status {
	s.Budget.Step()
	s.Budget.Enter()
	defer s.Budget.Leave()
	if statement.Background || statement.Coprocess || statement.Disown {
		giveUp("it runs a command in the background")
	}
	streams, finish := s.redirect(statement.Redirs, outer)
	var status Status
	if statement.Negated {
		status = negated(s.condition(func() Status { return s.compound(statement.Cmd, streams) }))
	} else {
		status = s.compound(statement.Cmd, streams)
	}
	finish()
	s.last = status
	return status
}

func negated(status Status) Status {
	switch status {
	case StatusUnknown:
		return StatusUnknown
	case Success:
		return Failure
	}
	return Success
}

func (s *shell) compound(command syntax.Command, streams streams) Status {
	switch command := command.(type) {
	case *syntax.CallExpr:
		return s.checked(s.call(command, streams))
	case *syntax.DeclClause:
		return s.export(command)
	case *syntax.Block:
		return s.statements(command.Stmts, streams)
	case *syntax.Subshell:
		return s.checked(s.subshell().statements(command.Stmts, streams))
	case *syntax.IfClause:
		return s.branch(command, streams)
	case *syntax.ForClause:
		return s.loop(command, streams)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			return s.checked(s.pipe(command, streams))
		}
		if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt {
			return s.chain(command, streams)
		}
	}
	giveUp("it uses a part of the shell's language that is not followed")
	return StatusUnknown
}

// checked does what set -e does with a status.
func (s *shell) checked(status Status) Status {
	switch {
	case !s.exitsOnError || s.isCondition || status == Success:
	case status == StatusUnknown:
		s.isUnsure = true
	default:
		s.takeEffect()
		s.hasExited = true
	}
	if s.isUnsure && s.exitsOnError && !s.isCondition {
		return StatusUnknown
	}
	return status
}

func (s *shell) condition(test func() Status) Status {
	outer := s.isCondition
	s.isCondition = true
	status := test()
	s.isCondition = outer
	return status
}

// choice is [shell.condition] for a test whose failure may lead to a change of a cluster.
func (s *shell) choice(hasAlternative bool, test func() Status) Status {
	outer := s.hasAlternative
	s.hasAlternative = outer || hasAlternative
	status := s.condition(test)
	s.hasAlternative = outer
	return status
}

// writes reports whether a part of the script changes a cluster.
func (s *shell) writes(part syntax.Node) bool {
	found := false
	syntax.Walk(part, func(node syntax.Node) bool {
		s.Budget.Step()
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			text := s.source.Text[call.Pos().Offset():call.End().Offset()]
			found = found || clustertool.FirstWrite(clustertool.Split(text)) != ""
		}
		return !found
	})
	return found
}

// perhaps follows commands of which it is not known whether they run.
func (s *shell) perhaps(statements []*syntax.Stmt, streams streams) Status {
	inner := s.subshell()
	inner.isUnsure = true
	status := inner.statements(statements, streams)
	streams.out.isUnknown = true
	s.isUnsure = s.isUnsure || s.exitsOnError && !s.isCondition && status != Success
	return status
}

func (s *shell) chain(chain *syntax.BinaryCmd, streams streams) Status {
	isOr := chain.Op == syntax.OrStmt
	left := s.choice(isOr && s.writes(chain.Y), func() Status { return s.statement(chain.X, streams) })
	switch {
	case s.hasExited:
		return left
	case left == StatusUnknown:
		if s.perhaps([]*syntax.Stmt{chain.Y}, streams) == Success && isOr {
			return Success
		}
		return StatusUnknown
	case (left == Success) == isOr:
		return left
	}
	return s.statement(chain.Y, streams)
}

func (s *shell) pipe(pipe *syntax.BinaryCmd, outer streams) Status {
	between := &stream{}
	left := s.subshell().statement(pipe.X, streams{in: outer.in, out: between})
	right := s.subshell().statement(pipe.Y, streams{in: between, out: outer.out})
	if s.pipefail && right == Success {
		return left
	}
	return right
}

func (s *shell) branch(clause *syntax.IfClause, streams streams) Status {
	for ; clause != nil; clause = clause.Else {
		isNegated := len(clause.Cond) > 0 && clause.Cond[len(clause.Cond)-1].Negated
		hasAlternative := clause.Else != nil && s.writes(clause.Else) ||
			isNegated && slices.ContainsFunc(clause.Then, func(then *syntax.Stmt) bool { return s.writes(then) })
		status := s.choice(hasAlternative, func() Status { return s.statements(clause.Cond, streams) })
		switch {
		case s.hasExited:
			return status
		case status == Success:
			return s.statements(clause.Then, streams)
		case status == StatusUnknown:
			giveUp("it branches on the outcome of a command that only a real run knows")
		}
	}
	return Success
}

func (s *shell) loop(clause *syntax.ForClause, streams streams) Status {
	iteration, ok := clause.Loop.(*syntax.WordIter)
	if !ok || clause.Select || !iteration.InPos.IsValid() {
		giveUp("it has a loop that is not followed")
	}
	status := Success
	for _, item := range s.words(iteration.Items) {
		if s.hasExited {
			break
		}
		s.assign(iteration.Name.Value, item, false)
		status = s.statements(clause.Do, streams)
	}
	return status
}

func (s *shell) call(call *syntax.CallExpr, streams streams) Status {
	if len(call.Args) == 0 {
		s.assignAll(call.Assigns, false)
		return Success
	}
	words := s.words(call.Args)
	if len(call.Assigns) == 0 {
		return s.command(words, streams)
	}
	inner := s.subshell()
	inner.assignAll(call.Assigns, true)
	return inner.program(words, streams)
}

func (s *shell) export(clause *syntax.DeclClause) Status {
	if clause.Variant.Value != "export" {
		giveUp("it uses %s", clause.Variant.Value)
	}
	s.assignAll(clause.Args, true)
	return Success
}

func (s *shell) assignAll(assignments []*syntax.Assign, export bool) {
	for _, assignment := range assignments {
		if assignment.Name == nil || assignment.Append || assignment.Index != nil || assignment.Array != nil {
			giveUp("it has an assignment that is not followed")
		}
		name := assignment.Name.Value
		switch {
		case name == "PATH": // programs are known by their names alone
		case assignment.Naked:
			s.assign(name, s.lookUp(name), export)
		default:
			s.assign(name, s.text(assignment.Value), export)
		}
	}
}

func (s *shell) assign(name string, value Word, export bool) {
	s.takeEffect()
	if name == "IFS" {
		giveUp("it sets IFS")
	}
	s.variables[name] = variable{value: value, isExported: export || s.variables[name].isExported}
}
