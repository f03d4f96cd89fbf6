package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
)

// table is the variants that take turns at one pace, and the ratios of their times that matter.
type table struct {
	variants []string
	ratios   [][2]string
}

var (
	backToBack = table{
		variants: []string{weightRead, trot, trotAgain, trotHalf, onnxRuntime, xnnpack},
		ratios: [][2]string{
			{onnxRuntime, trot}, {onnxRuntime, trotHalf}, {xnnpack, trot}, {xnnpack, trotHalf}, {trotAgain, trot},
		},
	}
	paced = table{
		variants: []string{trot, trotAgain, trotRehearsed, halfRehearsed, onnxRuntime, runtimeRehearsed, xnnpack},
		ratios: [][2]string{
			{onnxRuntime, trot}, {onnxRuntime, trotRehearsed}, {onnxRuntime, halfRehearsed},
			{runtimeRehearsed, trotRehearsed}, {runtimeRehearsed, halfRehearsed}, {xnnpack, trot}, {trotAgain, trot},
		},
	}
)

// print gives a row of times for each model, and then the geometric mean of each ratio over the models that have it.
func (t table) print(title string, results []result, at func(result) medians) {
	fmt.Printf("\n| %s | %s |\n", title, strings.Join(t.variants, " | "))
	fmt.Printf("|---|%s\n", strings.Repeat("--:|", len(t.variants)))
	for _, r := range results {
		fmt.Printf("| %s |", strings.ReplaceAll(safetext.Terminal(r.name), "|", `\|`))
		for _, variant := range t.variants {
			if median, timed := at(r)[variant]; timed {
				fmt.Printf(" %.1f", median)
			}
			fmt.Print(" |")
		}
		fmt.Println()
	}

	fmt.Print("\n| Time of | Over that of | Models | Geometric mean |\n|---|---|--:|--:|\n")
	for _, pair := range t.ratios {
		var logs, models float64
		for _, r := range results {
			if median, timed := at(r)[pair[0]]; timed {
				logs += math.Log(median / at(r)[pair[1]])
				models++
			}
		}
		if models > 0 {
			fmt.Printf("| %s | %s | %.0f | %.2f |\n", pair[0], pair[1], models, math.Exp(logs/models))
		}
	}
}
