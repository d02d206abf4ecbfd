package admission

import (
	"errors"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	registration "k8s.io/api/admissionregistration/v1"
	plugin "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// program is the CEL of a policy of either kind, ready to run.
type program struct {
	compiler *plugin.CompositedCompiler
	declared plugin.OptionalVariableDeclarations
	// conditions is nil if the policy has none.
	conditions matchconditions.Matcher
	validator  validating.Validator
	patchers   []patch.Patcher
	// names holds the variables and fields that its expressions read.
	names map[string]bool
	// err, if set, is why it can't be run here. The server's CEL may be newer than ours.
	err error
}

// programs holds the program for the digest of each policy's spec.
var programs memo.Map[string, *program]

var baseEnvironment = sync.OnceValue(func() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
})

func compileOnce(spec any, compile func() *program) *program {
	return programs.Get(object.Digest(spec), compile)
}

func newProgram(params *registration.ParamKind, variables []registration.Variable, conditions []registration.MatchCondition,
	failure *registration.FailurePolicyType,
) *program {
	p := &program{declared: plugin.OptionalVariableDeclarations{HasParams: params != nil, HasAuthorizer: true}, names: map[string]bool{}}
	if p.compiler, p.err = plugin.NewCompositedCompiler(baseEnvironment()); p.err != nil {
		return p
	}
	for _, variable := range variables {
		p.read(variable.Expression)
		result := p.compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, p.declared, environment.StoredExpressions)
		if result.Error != nil {
			p.err = result.Error
		}
	}
	var expressions []plugin.ExpressionAccessor
	for _, condition := range conditions {
		expressions = append(expressions, (*matchconditions.MatchCondition)(&condition))
	}
	if len(expressions) > 0 {
		p.conditions = matchconditions.NewMatcher(p.evaluator(expressions), failure, "policy", "validate", "")
	}
	return p
}

func (p *program) evaluator(expressions []plugin.ExpressionAccessor) plugin.ConditionEvaluator {
	for _, expression := range expressions {
		if expression != nil {
			p.read(expression.GetExpression())
		}
	}
	evaluator := p.compiler.CompileCondition(expressions, p.declared, environment.StoredExpressions)
	p.err = errors.Join(append(evaluator.CompilationErrors(), p.err)...)
	return evaluator
}

var parser = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(cel.OptionalTypes()) })

// read notes the names in an expression. The field of an optional selection is a string there.
func (p *program) read(expression string) {
	env, err := parser()
	if err != nil {
		return
	}
	parsed, issues := env.Parse(expression)
	if issues.Err() != nil {
		return
	}
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			p.names[e.AsIdent()] = true
		case ast.SelectKind:
			p.names[e.AsSelect().FieldName()] = true
		case ast.LiteralKind:
			if text, ok := e.AsLiteral().Value().(string); ok {
				p.names[text] = true
			}
		}
	}))
}

func compileValidating(spec registration.ValidatingAdmissionPolicySpec) *program {
	return compileOnce(spec, func() *program {
		p := newProgram(spec.ParamKind, spec.Variables, spec.MatchConditions, spec.FailurePolicy)
		if p.compiler == nil {
			return p
		}
		rules, messages := make([]plugin.ExpressionAccessor, len(spec.Validations)), make([]plugin.ExpressionAccessor, len(spec.Validations))
		for i, v := range spec.Validations {
			rules[i] = &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason}
			if v.MessageExpression != "" {
				messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
			}
		}
		// A message decides nothing, so it may read what it likes.
		wording := p.compiler.CompileCondition(messages, p.declared, environment.StoredExpressions)
		p.validator = validating.NewValidator(p.evaluator(rules), p.conditions, p.evaluator(nil), wording, spec.FailurePolicy, nil)
		return p
	})
}

func compileMutating(spec registration.MutatingAdmissionPolicySpec) *program {
	return compileOnce(spec, func() *program {
		p := newProgram(spec.ParamKind, spec.Variables, spec.MatchConditions, spec.FailurePolicy)
		if p.compiler == nil {
			return p
		}
		declared := p.declared
		declared.HasPatchTypes = true
		add := func(expression plugin.ExpressionAccessor, patcher func(plugin.MutatingEvaluator) patch.Patcher) {
			p.read(expression.GetExpression())
			evaluator := p.compiler.CompileMutatingEvaluator(expression, declared, environment.StoredExpressions)
			p.err = errors.Join(append(evaluator.CompilationErrors(), p.err)...)
			p.patchers = append(p.patchers, patcher(evaluator))
		}
		for _, mutation := range spec.Mutations {
			if mutation.JSONPatch != nil {
				add(&patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression}, patch.NewJSONPatcher)
			} else if mutation.ApplyConfiguration != nil {
				add(&patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression}, patch.NewApplyConfigurationPatcher)
			}
		}
		return p
	})
}
