//! The matrices that callers may give.

use ndarray::{ArrayBase, ArrayView2, Data, Ix2};
use sprs::{CsMatI, CsMatViewI};

use crate::dataset::Row;
use crate::{Error, Factored, Result};

/// Rows of features, borrowed from a `sprs` CSR matrix or an `ndarray` array. A reference to either,
/// or a view of it, converts into this.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Matrix<'a> {
    /// Read as it is.
    Sparse(CsMatViewI<'a, f32, u32, usize>),
    /// Copied without its zeros.
    Dense(ArrayView2<'a, f32>),
    /// Copied without its zeros, in single precision.
    Double(ArrayView2<'a, f64>),
    #[doc(hidden)]
    Factored(&'a Factored<'a>),
}

impl<'a> From<CsMatViewI<'a, f32, u32, usize>> for Matrix<'a> {
    fn from(matrix: CsMatViewI<'a, f32, u32, usize>) -> Self {
        Self::Sparse(matrix)
    }
}

impl<'a> From<&'a CsMatI<f32, u32, usize>> for Matrix<'a> {
    fn from(matrix: &'a CsMatI<f32, u32, usize>) -> Self {
        Self::Sparse(matrix.view())
    }
}

impl<'a> From<ArrayView2<'a, f32>> for Matrix<'a> {
    fn from(array: ArrayView2<'a, f32>) -> Self {
        Self::Dense(array)
    }
}

impl<'a> From<ArrayView2<'a, f64>> for Matrix<'a> {
    fn from(array: ArrayView2<'a, f64>) -> Self {
        Self::Double(array)
    }
}

impl<'a, D: Data> From<&'a ArrayBase<D, Ix2>> for Matrix<'a>
where
    ArrayView2<'a, D::Elem>: Into<Self>,
{
    fn from(array: &'a ArrayBase<D, Ix2>) -> Self {
        array.view().into()
    }
}

/// A [`Matrix`] in the one form that solvers and models read.
#[derive(Clone, Copy)]
pub(crate) struct SparseRows<'a>(pub CsMatViewI<'a, f32, u32, usize>);

impl<'a> SparseRows<'a> {
    #[inline]
    pub fn row(self, number: usize) -> Row<'a> {
        let (indptr, columns, values) = self.0.into_raw_storage();
        // A view of some of a matrix's rows keeps the whole matrix's offsets.
        let span = indptr[number] - indptr[0]..indptr[number + 1] - indptr[0];
        Row {
            columns: &columns[span.clone()],
            values: &values[span],
        }
    }
}

impl Matrix<'_> {
    pub(crate) fn with_rows<T>(self, work: impl FnOnce(SparseRows) -> Result<T>) -> Result<T> {
        let (rows, columns) = match self {
            Self::Sparse(matrix) => matrix.shape(),
            Self::Factored(matrix) => matrix.rows.shape(),
            Self::Dense(array) => array.dim(),
            Self::Double(array) => array.dim(),
        };
        if rows.max(columns) >= u32::MAX as usize {
            let problem =
                format!("{rows} rows by {columns} columns is past what 32 bits can number");
            return Err(Error::Shape(problem));
        }
        match self {
            Self::Sparse(matrix) if matrix.is_csr() => work(SparseRows(matrix)),
            Self::Factored(matrix) => Matrix::Sparse(matrix.rows).with_rows(work),
            Self::Sparse(_) => Err(Error::Shape(
                "the matrix is stored by column (CSC), not by row (CSR)".into(),
            )),
            Self::Dense(array) => work(SparseRows(without_zeros(array, |value| value).view())),
            Self::Double(array) => work(SparseRows(without_zeros(array, |v| v as f32).view())),
        }
    }
}

fn without_zeros<T: Copy>(array: ArrayView2<T>, single: fn(T) -> f32) -> CsMatI<f32, u32, usize> {
    let (mut ends, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in array.rows() {
        for (column, value) in (0..).zip(row.iter().map(|&value| single(value))) {
            if value != 0.0 {
                columns.push(column);
                values.push(value);
            }
        }
        ends.push(values.len());
    }
    CsMatI::new(array.dim(), ends, columns, values)
}
