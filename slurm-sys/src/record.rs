//! Structs inside a reply, and the kinds of member that they have.
//!
//! Whatever a record gives out borrows from the reply, for `'r`. The accessors are generated
//! from `interface.rs`, and each is one call of [`Record::member`].

use std::{
    ffi::{CStr, c_void},
    marker::PhantomData,
    ptr::NonNull,
    slice,
};

use libc::time_t;

use crate::{
    error::Error,
    layout::{Place, names::*},
    library::{Library, borrow_string},
    long_double::LongDouble,
};

/// A C struct `T` that stays valid and unchanged for `'r`.
pub struct Record<'r, T> {
    pub(crate) address: NonNull<T>,
    pub(crate) library: &'r Library,
}

impl<T> Clone for Record<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Record<'_, T> {}

impl<'r, T> Record<'r, T> {
    /// # Safety
    /// `place` must be that of a member of `T` of kind `K`, in the library's layout.
    #[inline]
    unsafe fn member<K: Kind>(self, place: Place) -> K::Value<'r> {
        // SAFETY: the member lies within the struct.
        let address = unsafe { self.address.cast::<u8>().add(place.offset.into()) };
        // SAFETY: libslurm has filled it in.
        unsafe { K::read(Member { address, width: place.width, library: self.library }) }
    }
}

impl<'r> Record<'r, priority_factors_object_t> {
    /// `None` for a job whose priority was set directly.
    pub fn factors(self) -> Option<Record<'r, priority_factors_t>> {
        let is_inline =
            self.library.layout.structs.priority_factors_object_t.prio_factors.width == 0;
        // In 22.05 the layout of the factors is that of the object itself.
        let inline = Record { address: self.address.cast(), library: self.library };
        if is_inline { (self.direct_prio() == 0.0).then_some(inline) } else { self.prio_factors() }
    }
}

include!(concat!(env!("OUT_DIR"), "/accessors.rs"));

/// A member of a record, yet to be read. Its width is 0 if the release lacks it.
pub struct Member<'r> {
    address: NonNull<u8>,
    width: u16,
    library: &'r Library,
}

impl Member<'_> {
    /// # Safety
    /// The member must be a `T`, if the release has it.
    #[inline]
    unsafe fn get<T>(&self) -> Option<T> {
        // SAFETY: the caller's promise.
        (self.width != 0).then(|| unsafe { self.address.cast::<T>().read() })
    }

    /// # Safety
    /// The member must be a pointer, if the release has it.
    #[inline]
    unsafe fn pointer<T>(&self) -> Option<NonNull<T>> {
        // SAFETY: the caller's promise.
        unsafe { self.get::<Option<NonNull<T>>>() }?
    }
}

/// A way to read a member.
pub trait Kind {
    type Value<'r>;

    /// # Safety
    /// The member must be of this kind, and what it points to must be valid for `'r`.
    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r>;
}

macro_rules! exact_numbers {
    ($($number:ty),*) => {$(
        impl Kind for $number {
            type Value<'r> = Self;

            #[inline]
            unsafe fn read(member: Member) -> Self {
                // SAFETY: the caller's promise. Only an `Option` may be absent.
                unsafe { member.address.cast().read() }
            }
        }
    )*};
}

/// Some members have grown from one release to the next.
macro_rules! widening_numbers {
    ($($number:ty: $narrower:ty),*) => {$(
        impl Kind for $number {
            type Value<'r> = Self;

            #[inline]
            unsafe fn read(member: Member) -> Self {
                // SAFETY: the member is an unsigned number of its width, which is at most ours.
                unsafe {
                    match usize::from(member.width) == size_of::<Self>() {
                        true => member.address.cast().read(),
                        false => <$narrower>::read(member).into(),
                    }
                }
            }
        }
    )*};
}

exact_numbers!(u16, i32, f64, time_t, LongDouble);
widening_numbers!(u32: u16, u64: u32);

/// A number that some releases lack.
impl<K: Kind> Kind for Option<K> {
    type Value<'r> = Option<K::Value<'r>>;

    #[inline]
    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        // SAFETY: the caller's promise.
        (member.width != 0).then(|| unsafe { K::read(member) })
    }
}

/// A `char *`.
pub enum Text {}

impl Kind for Text {
    type Value<'r> = Option<&'r CStr>;

    #[inline]
    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        // SAFETY: the caller's promise.
        unsafe { borrow_string(member.get()?) }
    }
}

/// A pointer to one struct.
pub struct Pointer<T>(PhantomData<T>);

impl<T> Kind for Pointer<T> {
    type Value<'r> = Option<Record<'r, T>>;

    #[inline]
    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        // SAFETY: the caller's promise.
        Some(Record { address: unsafe { member.pointer() }?, library: member.library })
    }
}

/// What an array can hold.
pub trait Item {
    type Value<'r>;

    /// # Safety
    /// `address` must be that of an item of an array, which is valid for `'r`.
    unsafe fn in_array(address: NonNull<u8>, library: &Library) -> Self::Value<'_>;
}

/// The marker types of Slurm's structs.
pub trait Struct {}

impl<T: Struct> Item for T {
    type Value<'r> = Record<'r, T>;

    #[inline]
    unsafe fn in_array(address: NonNull<u8>, library: &Library) -> Self::Value<'_> {
        Record { address: address.cast(), library }
    }
}

impl Item for Text {
    type Value<'r> = Option<&'r CStr>;

    unsafe fn in_array(address: NonNull<u8>, _: &Library) -> Self::Value<'_> {
        // SAFETY: the item is a `char *`.
        unsafe { borrow_string(address.cast().read()) }
    }
}

/// A pointer to items whose count is another member.
pub struct Array<T>(PhantomData<T>);

impl<T> Kind for Array<T> {
    type Value<'r> = Items<'r, T>;

    unsafe fn read<'r>(member: Member<'r>) -> Items<'r, T> {
        // SAFETY: the caller's promise.
        let first = unsafe { member.pointer() };
        let (stride, library) = (member.width.into(), member.library);
        Items { first, stride, indexes: 0..0, library, kind: PhantomData }
    }
}

/// The items of an array.
pub struct Items<'r, T> {
    first: Option<NonNull<u8>>,
    stride: usize,
    indexes: std::ops::Range<usize>,
    library: &'r Library,
    kind: PhantomData<T>,
}

impl<T> Items<'_, T> {
    /// # Safety
    /// The array must be null, or hold this many items.
    unsafe fn with_length(self, length: u32) -> Self {
        Self { indexes: 0..self.first.map_or(0, |_| length as usize), ..self }
    }
}

impl<'r, T: Item> Iterator for Items<'r, T> {
    type Item = T::Value<'r>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.indexes.next()? * self.stride;
        // SAFETY: the index is within the array.
        Some(unsafe { T::in_array(self.first?.add(offset), self.library) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

impl<T: Item> ExactSizeIterator for Items<'_, T> {}

/// A pointer to numbers, one for each TRES. The count that Slurm unpacked is not kept beside
/// them, so the length is that of their allocation.
pub struct Slice<T>(PhantomData<T>);

impl<T: 'static> Kind for Slice<T> {
    type Value<'r> = Result<&'r [T], Error>;

    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        let size = member.library.functions.slurm_xsize()?;
        // SAFETY: such an array is a whole `xmalloc`ed block, and all of it is filled in.
        unsafe {
            let Some(first) = member.pointer::<T>() else { return Ok(&[]) };
            Ok(slice::from_raw_parts(first.as_ptr(), size(first.as_ptr().cast()) / size_of::<T>()))
        }
    }
}

/// A `list_t *` of structs.
pub struct List<T>(PhantomData<T>);

impl<T> Kind for List<T> {
    type Value<'r> = Result<Vec<Record<'r, T>>, Error>;

    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        // SAFETY: the caller's promise.
        unsafe { member.pointer().map_or(Ok(Vec::new()), |list| records_in(list, member.library)) }
    }
}

/// # Safety
/// `list` must hold `T`s, and stay valid and unchanged for `'r`.
pub(crate) unsafe fn records_in<'r, T>(
    list: NonNull<list_t>,
    library: &'r Library,
) -> Result<Vec<Record<'r, T>>, Error> {
    let functions = &library.functions;
    let (create, next) = (functions.slurm_list_iterator_create()?, functions.slurm_list_next()?);
    let destroy = functions.slurm_list_iterator_destroy()?;
    // SAFETY: the list outlives its iterator, which gives null after the last item.
    unsafe {
        let iterator = create(list.as_ptr());
        let items = std::iter::from_fn(|| NonNull::<c_void>::new(next(iterator)));
        let records = items.map(|item| Record { address: item.cast(), library }).collect();
        destroy(iterator);
        Ok(records)
    }
}

/// A `bitstr_t *`, read as the ranges of its bits that are set, such as `1,3-5`.
pub enum Bitmap {}

impl Kind for Bitmap {
    type Value<'r> = Result<String, Error>;

    unsafe fn read<'r>(member: Member<'r>) -> Self::Value<'r> {
        let format = member.library.functions.slurm_bit_fmt_full()?;
        // SAFETY: the caller's promise; the call returns a new string.
        let ranges = unsafe {
            let Some(bitmap) = member.pointer::<bitstr_t>() else { return Ok(String::new()) };
            member.library.take_string(format(bitmap.as_ptr()))?
        };
        Ok(String::from_utf8_lossy(&ranges).into_owned())
    }
}
