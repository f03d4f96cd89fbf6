package main

func Example() {
	main()
	// Output: walked for 500 ticks: no fault
}
