//! Tensor to model outputs, through tract.
