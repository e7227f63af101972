//! Huge pages for large tables, where finding a page otherwise costs as much as reading it.
#![allow(unsafe_code)]

/// `table`, whose memory Linux is asked to give in huge pages. It helps only before the first write.
#[must_use]
pub fn in_huge_pages<T>(table: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = table.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let pages = (table.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE;
        if pages > 1 {
            let first = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the range lies inside the table's allocation, and this advice changes neither
            // its contents nor its access. A refusal only leaves the pages small.
            unsafe { libc::madvise(first, pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    table
}
