package rootfs

// IndexName is the file that marks a folder which convert wrote. What is in it follows from the sources, so it is no
// part of one.
const IndexName = ".kubeplain-index.json"
