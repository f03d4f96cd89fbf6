package ops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
)

// missing names every operator that the table lacks.
func missing(g *ir.Graph, nodes ...*ir.Node) error {
	const most = 40
	seen := map[string]bool{}
	var list, advice []string
	for _, n := range nodes {
		if _, ok := table[n.Op]; ok || seen[n.Op] {
			continue
		}
		seen[n.Op] = true
		if text := adviceOn(n.Op); !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
		if len(list) < most {
			list = append(list, fmt.Sprintf("%s, first in %s", n.Op, g.Describe(n)))
		}
	}
	if len(list) == 0 {
		return nil
	}
	if len(seen) > most {
		list = append(list, fmt.Sprintf("and %d more", len(seen)-most))
	}
	return fmt.Errorf("unsupported operators:\n  %s", strings.Join(append(list, advice...), "\n  "))
}

func adviceOn(op string) string {
	switch {
	// ONNX Runtime writes the second in ONNX's own domain, which has no such operator.
	case strings.HasPrefix(op, "com.microsoft.") || op == "SimplifiedLayerNormalization":
		return "ONNX Runtime's optimiser wrote this file, with operators of its own; " +
			"use the original, as it was exported"
	case strings.HasPrefix(op, "Random") || op == "Multinomial" || op == "Bernoulli":
		return "the model draws random samples: export the deterministic mean of the policy instead"
	}
	return "export the network without them; docs/models.md lists the supported operators"
}
