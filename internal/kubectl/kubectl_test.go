package kubectl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kubectl"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

type files map[string]string

func (f files) Read(path string) (rendered.Document, bool) {
	text, found := f[path]
	return *rendered.FromFile(path, text), found
}

func (files) List(string) ([]string, bool) { return nil, false }

func (files) IsLink(string) bool { return false }

func (files) Kustomize(string) ([]*manifest.Object, []string, error) {
	return nil, nil, errors.New("it has no kustomization")
}

const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"

// follow runs a script, in which each SECRET is protected, in a transaction.
func follow(t *testing.T, state *cluster.State, text string) (result kubectl.Result, err error) {
	t.Helper()
	script := kubectl.Script{
		Text:        *rendered.FromFile("script", text),
		Files:       files{"dir/a.yml": account},
		State:       state,
		Budget:      budget.New(t.Context(), budget.DefaultLimits()),
		ClusterName: func(to kubectl.Connection) string { return to.Context.Text },
		ReadObjects: manifest.Read,
	}
	if at := strings.Index(text, "SECRET"); at >= 0 {
		script.Text.Spans = []rendered.Span{{Start: at, End: at + len("SECRET"), Marks: rendered.Protected}}
	}
	limit := script.Budget.Run(func() {
		state.Transact(func() bool {
			result, err = kubectl.Run(script)
			return err == nil
		})
	})
	if limit != nil {
		err = limit
	}
	return result, err
}

func printed(state *cluster.State) string {
	var text []byte
	for _, object := range state.End().Objects {
		text = manifest.AppendJSON(text, object.Root)
	}
	return string(text)
}

func TestScriptsThatAreFollowed(t *testing.T) {
	for _, c := range []struct {
		script string
		want   string
		status kubectl.Status
	}{
		{script: "cd dir && sudo -E k3s kubectl apply -fa.yml -nshop", want: `"namespace":"shop"`},
		{script: "N=b; for n in a $N; do kubectl create sa \"x-${n}\"; done", want: `"name":"x-b"`},
		{script: "if ! kubectl get sa a; then kubectl create sa a; fi", want: `"name":"a"`},
		{script: "kubectl create sa a; kubectl get po | grep -q x || true", want: `"name":"a"`},
		{script: "kubectl create cm a --from-literal=k=a\\\nb\\ c'\\d'\"\\e\\\"\"", want: `"k":"ab c\\d\\e\""`},
		{script: "kubectl create cm a --from-file=k=/dev/stdin <<-E\n\tx\\\ny \\$z\n\tE\n", want: `"k":"xy $z\n"`},
		{script: "kubectl create cm a --from-file=k=/dev/stdin <<'E'\nx\\\n$y\nE\n", want: `"k":"x\\\n$y\n"`},
		{script: "cat >f <<E\n" + account + "E\nsh -c 'kubectl create -f f'", want: `"name":"a"`},
		{script: "set -e\nkubectl create sa a\nkubectl create sa a\nkubectl delete sa a", want: `"a"`, status: 1},
		{script: "kubectl create sa a || exit 1; exit 3; kubectl delete sa a", want: `"a"`, status: 3},
		{script: "kubectl create sa a; kubectl label sa a k=v; kubectl label sa a k=v", want: `"k":"v"`},
		{
			script: "kubectl create secret docker-registry a --docker-server=r --docker-username=u --docker-password=p",
			want:   "eyJhdXRocyI6eyJyIjp7InVzZXJuYW1lIjoidSIsInBhc3N3b3JkIjoicCIsImF1dGgiOiJkVHB3In19fQ==",
		},
	} {
		state := cluster.New(nil)
		result, err := follow(t, state, c.script)
		if got := printed(state); err != nil || result.Status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("%q: status %d, error %v, objects %s; want %s", c.script, result.Status, err, got, c.want)
		}
	}
}

func TestScriptsThatAreNotFollowedLeaveNoTrace(t *testing.T) {
	const changes = "kubectl label sa a k=v -n n; kubectl delete ns n; kubectl create sa new\n"
	for _, rest := range []string{
		"kubectl apply -f dir/a.yml --prune",
		"kubectl apply -f dir/*.yml",
		"kubectl apply -f absent.yml",
		"kubectl apply -f https://example.com/a.yml",
		"kubectl create sa $(whoami)",
		"kubectl create sa $USER",
		"kubectl create sa {a,b}",
		"kubectl create sa b &",
		"kubectl create deployment a --image=a",
		"kubectl get po | grep a || kubectl create sa b",
		"set -e; grep a b; kubectl create sa b",
		"kubectl get cm a -o yaml | kubectl apply -f -",
		"sed s/a/b/ dir/a.yml | kubectl apply -f -",
		`echo '{"a": "\n"}' | kubectl apply -f -`,
		"kubectl label node a k=v",
		"kubectl delete dc a",
		"kubectl config use-context b",
		"kubectl create sa b --SECRET",
		"SECRET",
	} {
		state := cluster.New(nil)
		if _, err := follow(t, state, "kubectl create ns n; kubectl create sa a -n n"); err != nil {
			t.Fatal(err)
		}
		before := printed(state)
		_, err := follow(t, state, changes+rest)
		if err == nil || strings.Contains(err.Error(), "SECRET") || printed(state) != before {
			t.Errorf("%q: error %v, objects %s", rest, err, printed(state))
		}
		if result, _ := follow(t, state, "kubectl get sa a -n n && ! kubectl get sa new"); result.Status != 0 {
			t.Errorf("%q: later reads see its changes", rest)
		}
	}
}

func TestMarksFollowValues(t *testing.T) {
	for _, script := range []string{
		"kubectl create cm a --from-literal=k='x SECRET'",
		"V=SECRET; kubectl create cm a --from-literal \"k=$V\" --dry-run=client -o yaml | kubectl apply -f -",
		`kubectl create cm a; kubectl patch cm a -p "{\"data\": {\"k\": \"SECRET\"}}"`,
		"cat <<E | kubectl apply -f -\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  k: SECRET\nE",
	} {
		state := cluster.New(nil)
		if _, err := follow(t, state, script); err != nil {
			t.Fatalf("%q: %v", script, err)
		}
		root := state.End().Objects[0].Root
		if !root.Get("data", "k").Contains(rendered.Protected) || root.Get("metadata").Contains(rendered.Protected) {
			t.Errorf("%q: the value alone should be protected", script)
		}
	}
}

func TestSplitWords(t *testing.T) {
	words, _ := kubectl.SplitWords(kubectl.Word{Text: `a\ b "c\"\d" '\' '' e|f #`})
	var got []string
	for _, word := range words {
		got = append(got, word.Text)
	}
	if want := []string{"a b", `c"\d`, `\`, "", "e|f", "#"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRun(f *testing.F) {
	f.Add("set -eo pipefail; cat <<-E | kubectl -n a apply -f - && oc label sa/a b=c d- || exit\n\t" + account + "E")
	f.Add(`for a in b "c$d"; do kubectl create secret generic $a --from-literal=e=SECRET >/dev/null 2>&1; done`)
	f.Add(`kubectl create -f dir/a.yml; kubectl patch sa a --type=json -p '[{"op": "remove", "path": "/a"}]'`)
	f.Fuzz(func(t *testing.T, script string) {
		kubectl.SplitWords(kubectl.Word{Text: script})
		state := cluster.New(nil)
		result, err := follow(t, state, script)
		if err != nil {
			result.Steps = nil
		}
		replayed := cluster.New(nil)
		for _, step := range result.Steps {
			if _, err := replayed.Do(step); (err != nil) != step.MayFail {
				t.Fatalf("a step ends differently when it is replayed: %v", err)
			}
		}
		if printed(replayed) != printed(state) {
			t.Errorf("the steps give %s, and the script left %s", printed(replayed), printed(state))
		}
	})
}
