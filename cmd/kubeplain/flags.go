package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubeplain/kubeplain/converter"
	"github.com/kubeplain/kubeplain/render"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

func addChoice(command *cobra.Command, value *string, name, short, usage string, words ...string) {
	completeChoices(command, command.Flags().VarPF(&choice{value, words}, name, short, usage))
}

func completeChoices(command *cobra.Command, flag *pflag.Flag) {
	words := flag.Value.(*choice).words
	complete := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, complete))
}

// valueFlags collects variables. A fault waits in err, because the flag parser would quote the whole argument,
// which may be a secret.
type valueFlags struct {
	vars  []render.Var
	files []converter.VarFile
	err   error
}

// add declares --var, --var-file and --var-from-file under a prefix, such as "left-".
func (v *valueFlags) add(flags *pflag.FlagSet, prefix, scope string) {
	usage := "set one variable" + scope + ", as `NAME=VALUE`; wins over files"
	flags.Func(prefix+"var", usage, func(argument string) error {
		name, value, found := strings.Cut(argument, "=")
		if !found || name == "" {
			v.err = fmt.Errorf("--%svar takes NAME=VALUE", prefix)
		}
		v.vars = append(v.vars, render.Var{Name: name, Value: value})
		return nil
	})
	usage = "read variables" + scope + " from a YAML, JSON or .tfvars `FILE`; later ones win"
	flags.Func(prefix+"var-file", usage, func(path string) error {
		v.files = append(v.files, converter.VarFile{Path: path})
		return nil
	})
	usage = "set one variable" + scope + " to the text of a file, as `NAME=FILE`"
	flags.Func(prefix+"var-from-file", usage, func(argument string) error {
		name, path, _ := strings.Cut(argument, "=")
		if name == "" || path == "" {
			v.err = fmt.Errorf("--%svar-from-file takes NAME=FILE", prefix)
		}
		v.files = append(v.files, converter.VarFile{Path: path, Variable: name})
		return nil
	})
}

func (v *valueFlags) applyTo(options *converter.Options) error {
	options.Vars = slices.Concat(options.Vars, v.vars)
	options.VarFiles = slices.Concat(options.VarFiles, v.files)
	return v.err
}

func (v *valueFlags) addExtraVars(argument string) error {
	file, err := converter.ExtraVars(argument)
	v.files = append(v.files, file)
	v.err = errors.Join(v.err, err)
	return nil
}

// toolEnv matches the environment variables that configure the original tools, which sources always see.
var toolEnv = []string{"TF_*", "ANSIBLE_*", "HELM_NAMESPACE"}

// sourceFlags are the flags of every command that renders.
type sourceFlags struct {
	options converter.Options
	values  valueFlags
	// seesAllEnv says that the whole environment is visible by default, as it is to Ansible.
	seesAllEnv bool
}

func addSourceFlags(command *cobra.Command) *sourceFlags {
	s := &sourceFlags{}
	o := &s.options
	flags := command.Flags()
	flags.SortFlags = false
	s.values.add(flags, "", "")
	flags.FuncP("extra-vars", "e", "set `VARS` as ansible-playbook does: k=v k2=v2, JSON, YAML or @file",
		s.values.addExtraVars)
	flags.StringArrayVar(&o.Defaults, "defaults", nil, "read variables of the lowest precedence from a `FILE`")
	addChoice(command, (*string)(&o.Missing), "missing", "",
		"how to handle missing values (default error)", "error", "placeholder")
	addChoice(command, (*string)(&o.From), "from", "",
		"the language of the input (default by name and content)", "jinja", "terraform", "ansible", "yaml")
	flags.StringArrayVar(&o.Skip, "skip", nil,
		"leave out the resources, module calls and tasks whose names match a `GLOB`")
	flags.StringArrayVar(&o.Only, "only", nil,
		"leave out all resources, module calls and tasks but those that match a `GLOB`")
	addChoice(command, (*string)(&o.Helm), "helm", "", "what Helm releases become (default not rendered)",
		"flux", "argocd", "objects")
	flags.StringArrayVarP(&o.Inventories, "inventory", "i", nil,
		"an Ansible inventory at `PATH`, with its group_vars and host_vars")
	flags.StringVar(&o.Host, "host", "", "the host to render for, a `NAME` or pattern as for --limit")
	flags.StringSliceVar(&o.Tags, "tags", nil, "walk only the tasks with these `TAGS`")
	flags.StringSliceVar(&o.SkipTags, "skip-tags", nil, "leave out the tasks with these `TAGS`")
	flags.StringArrayVar(&o.VaultPasswordFiles, "vault-password-file", nil,
		"read a vault password from a `FILE`, which is never run")
	flags.StringArrayVar(&o.TemplatePaths, "template-path", nil,
		"search one more `DIR` for includes, imports and file lookups")
	flags.StringVar(&o.AnsibleVersion, "ansible-version", "",
		"answer as this ansible-core `VERSION` does (default 2.19 and later)")
	flags.StringVar(&o.OperatorResource, "operator-resource", "",
		"reconcile the custom resource in a `FILE` with an Ansible operator")
	flags.Func("stand-in", "answer for a filter, test or lookup that is never run, as `KIND:NAME=EXPR`", s.addStandIn)
	flags.StringArrayVar(&o.Cluster, "cluster", nil, "start from a cluster that has the objects at `PATH`")
	flags.StringVar(&o.TerraformState, "tf-state", "",
		"take what only a real run could know from a Terraform state `FILE`")
	flags.StringVar(&o.KubeVersion, "kube-version", "", "the target cluster's `VERSION`, such as 1.34")
	flags.StringArrayVar(&o.CRDs, "crds", nil, "read more CustomResourceDefinitions from `PATH`")
	flags.StringArrayVar(&o.Roots, "root", nil,
		"let sources read only under this `DIR`; repeatable (default the git work tree)")
	flags.StringArrayVar(&o.AllowEnv, "env", nil, "let sources read the environment variables that match a `GLOB`")
	flags.BoolVar(&o.NoEnv, "no-env", false, "hide all environment variables but those that --env names")
	flags.Int64Var(&o.LimitFactor, "limit-factor", 0, "multiply the limits of size, work and time by `N`")
	flags.DurationVar(&o.TimeLimit, "time-limit", 15*time.Second,
		"the most processor `TIME` for one input, or 0 for no limit")
	return s
}

func (s *sourceFlags) addStandIn(argument string) error {
	standIn, err := converter.ParseStandIn(argument)
	s.options.StandIns = append(s.options.StandIns, standIn)
	s.values.err = errors.Join(s.values.err, err)
	return nil
}

// addFormFlags declares the flags of the commands that print or write objects.
func (s *sourceFlags) addFormFlags(command *cobra.Command) {
	addChoice(command, (*string)(&s.options.Normalize), "normalize", "",
		"the objects' normal form (default clean)", "none", "clean", "canonical")
	command.Flags().BoolVar(&s.options.UpgradeAPIs, "upgrade-apis", false,
		"rewrite API versions that the target cluster no longer serves")
}

func (s *sourceFlags) resolve(a *app) (converter.Options, error) {
	options := s.options
	options.Stdin = a.stdin
	options.HiddenEnv = os.Environ()
	if s.seesAllEnv && !options.NoEnv {
		options.Env = options.HiddenEnv
	} else if !options.NoEnv {
		options.AllowEnv = slices.Concat(toolEnv, options.AllowEnv)
	}
	err := s.values.applyTo(&options)
	return options, err
}

func addCompareFlags(flags *pflag.FlagSet, options *converter.CompareOptions) {
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the `NAMESPACE` of objects that name none")
	flags.StringArrayVar(&options.Ignore, "ignore", nil,
		"leave a `PATH` out of the comparison, such as Deployment/web:spec.replicas")
	flags.BoolVar(&options.ShowSecrets, "show-secrets", false, "show protected values, such as those of Secrets")
}

// needs checks the number of paths, and says in words what the command takes.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}
