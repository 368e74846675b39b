//! What a drag carries, as the COM object that its target reads.

use windows::Win32::Foundation::{DV_E_FORMATETC, E_NOTIMPL, OLE_E_ADVISENOTSUPPORTED, S_OK};
use windows::Win32::System::Com::*;
use windows::Win32::UI::Shell::SHCreateStdEnumFmtEtc;
use windows::core::{BOOL, HRESULT, Ref, Result, implement};

use crate::backend::windows::formats::global_memory;

const IN_MEMORY: u32 = TYMED_HGLOBAL.0 as u32;

/// The bytes in each clipboard format.
#[implement(IDataObject)]
pub(super) struct DataObject(pub Vec<(u32, Vec<u8>)>);

impl DataObject {
    fn find(&self, format: *const FORMATETC) -> Option<&[u8]> {
        // SAFETY: COM passes null, or a structure that lasts for the call.
        let format = unsafe { format.as_ref() }.filter(|it| it.tymed & IN_MEMORY != 0)?;
        self.0.iter().find(|(id, _)| *id == u32::from(format.cfFormat)).map(|(_, it)| &it[..])
    }
}

impl IDataObject_Impl for DataObject_Impl {
    fn GetData(&self, format: *const FORMATETC) -> Result<STGMEDIUM> {
        // The receiver frees it.
        let memory =
            std::mem::ManuallyDrop::new(global_memory(self.find(format).ok_or(DV_E_FORMATETC)?)?);
        Ok(STGMEDIUM {
            tymed: IN_MEMORY,
            u: STGMEDIUM_0 { hGlobal: **memory },
            ..Default::default()
        })
    }

    fn QueryGetData(&self, format: *const FORMATETC) -> HRESULT {
        self.find(format).map_or(DV_E_FORMATETC, |_| S_OK)
    }

    fn EnumFormatEtc(&self, direction: u32) -> Result<IEnumFORMATETC> {
        let describe = |(id, _): &(u32, _)| FORMATETC {
            cfFormat: *id as u16,
            dwAspect: DVASPECT_CONTENT.0,
            lindex: -1,
            tymed: IN_MEMORY,
            ..Default::default()
        };
        if direction != DATADIR_GET.0 as u32 {
            return Err(E_NOTIMPL.into());
        }
        // SAFETY: it copies the formats.
        unsafe { SHCreateStdEnumFmtEtc(&Vec::from_iter(self.0.iter().map(describe))) }
    }

    fn GetDataHere(&self, _: *const FORMATETC, _: *mut STGMEDIUM) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetCanonicalFormatEtc(&self, _: *const FORMATETC, _: *mut FORMATETC) -> HRESULT {
        E_NOTIMPL
    }

    fn SetData(&self, _: *const FORMATETC, _: *const STGMEDIUM, _: BOOL) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn DAdvise(&self, _: *const FORMATETC, _: u32, _: Ref<IAdviseSink>) -> Result<u32> {
        Err(OLE_E_ADVISENOTSUPPORTED.into())
    }

    fn DUnadvise(&self, _: u32) -> Result<()> {
        Err(OLE_E_ADVISENOTSUPPORTED.into())
    }

    fn EnumDAdvise(&self) -> Result<IEnumSTATDATA> {
        Err(OLE_E_ADVISENOTSUPPORTED.into())
    }
}
