# ranger on the matrices that trial.py leaves in the working folder. Prints two times, in seconds.
library(ranger)

given <- as.list(as.integer(commandArgs(TRUE)))
names(given) <- c("columns", "classes", "trees", "leaf", "mtry", "extra", "threads")
numbers <- function(name) readBin(name, "double", file.size(name) / 8)
as_matrix <- function(name) {
  matrix(numbers(name), ncol = given$columns, dimnames = list(NULL, paste0("x", seq_len(given$columns))))
}
X <- as_matrix("X")
X_new <- as_matrix("X_new")
y <- if (given$classes) factor(numbers("y")) else numbers("y")

best_time <- function(job) {
  times <- c()
  while (sum(times) < 1 && length(times) < 9) {
    start <- Sys.time()
    job()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

# Its node size is the least that may be split, so it gets two leaves' rows.
fit <- best_time(function() {
  forest <<- ranger(
    x = X, y = y, num.trees = given$trees, mtry = given$mtry, min.node.size = 2 * given$leaf - 1,
    probability = given$classes == 1, splitrule = if (given$extra) "extratrees", replace = !given$extra,
    sample.fraction = 1, num.threads = given$threads, oob.error = FALSE, verbose = FALSE, seed = 1
  )
})
prediction <- best_time(function() {
  predicted <<- predict(forest, X_new, num.threads = given$threads, verbose = FALSE)$predictions
})
if (given$classes) predicted <- predicted[, levels(y)]
writeBin(as.vector(predicted), "predicted")
cat(fit, prediction)
