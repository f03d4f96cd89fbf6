// Package urdf reads a robot's joints, limits, inertia and collision shapes
// from a URDF file. Meshes are ignored, and links on fixed joints are merged.
//
// element.go turns the XML into elements that know their lines, and keeps the first mistake. urdf.go walks the tree of
// links and joints, and makes a body of each moving link and all that is fixed to it. shape.go adds up a body's
// inertia, and reduces its collision shapes to spheres and corners.
//
// The rest asks questions of the finished [Model]: feet.go finds the ends of the legs, wheel.go tells a wheel from an
// unlimited knee, and typo.go finds figures that are legal but unlikely.
package urdf
